"""How the installation is doing, for its admin. Nothing here names a proposal."""
