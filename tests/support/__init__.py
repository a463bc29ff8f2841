"""What tests share: a fictional round, and ways to drive the app."""
