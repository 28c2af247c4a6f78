"""The ids that every vocabulary starts with. No TensorFlow: the layers run on any backend."""

PAD, UNKNOWN, START, END, GAP = range(5)
