"""Making PDFs in child processes, and keeping those that were asked for.

These are not jobs. A PDF is wanted only while someone asks for it, so the next request starts again
what a restart has cut off, and making one writes nothing to the database.
"""
