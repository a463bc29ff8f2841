"""ESR Desk. This module imports none of it, so that each command loads only what it needs."""
