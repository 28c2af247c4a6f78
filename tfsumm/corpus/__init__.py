"""Users' files as (text, summary) records, and the bundled sample. No TensorFlow."""
