"""Reading and writing tables. Only `source` is light enough to import at start-up."""
