"""The database, files, the queue and PDFs."""
