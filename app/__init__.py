"""ESR Desk. This module imports none of it, so that each command loads only what it needs."""

import gc

# By default Python looks for cycles after every 700 new objects, which is many times a page.
gc.set_threshold(50_000)
