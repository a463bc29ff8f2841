"""How to get the `models` extra, as every message says it."""

INSTALL_MODELS = 'pip install ".[models]" in the folder of ESR Desk\'s source'
