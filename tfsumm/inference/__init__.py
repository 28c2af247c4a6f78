"""Writing, loading, serving and calling SavedModels. Knows no model."""
