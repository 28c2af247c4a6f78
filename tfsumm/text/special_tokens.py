"""The ids that every vocabulary starts with. No TensorFlow: the layers run on any backend."""

PAD, UNKNOWN, START, END, GAP = range(5)
SPECIAL_TOKENS = ("<pad>", "<unk>", "<s>", "</s>", " ")
"""No text tokenizes to these. The last, GAP, is the space between clauses of a Chinese headline."""
