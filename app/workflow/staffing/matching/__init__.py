"""Assigning a whole round at once: who is free for what, the preview, and applying it."""
