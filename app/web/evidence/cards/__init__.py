"""The pages of model cards and datasheets."""
