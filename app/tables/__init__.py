"""Reading and writing tables. `source`, `spelling` and `writing` are free of polars."""
