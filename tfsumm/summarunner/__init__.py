"""SummaRuNNer (Nallapati, Zhai and Zhou, 2017): picks a document's key sentences."""
