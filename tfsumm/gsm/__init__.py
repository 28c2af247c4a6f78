"""GSM, the global self-matching model: writes a headline for a short text."""
