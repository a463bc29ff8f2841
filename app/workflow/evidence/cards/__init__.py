"""Writing, importing and handing out model cards and datasheets."""
