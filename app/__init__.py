"""ESR Desk. This module stays empty, so that each command imports only what it needs."""
