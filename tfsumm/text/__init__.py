"""Sentences, tokens and vocabulary, in TensorFlow ops: the one text pipeline."""
