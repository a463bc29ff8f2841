"""Matching reviewers to proposals. Nothing here knows of the web or the database."""
