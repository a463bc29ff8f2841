"""Each module with a `run()` yields `Figure`s, and `python -m benchmarks` prints them."""
