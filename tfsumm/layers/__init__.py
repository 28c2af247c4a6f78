"""What both models are built from: the recurrences and their fast paths."""
