"""The pages of imports, batches and the system's health."""
