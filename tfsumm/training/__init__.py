"""Settings, data preparation, the training loop and the run folder. Knows no model."""
