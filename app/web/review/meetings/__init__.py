"""The pages of the panel's meetings."""
