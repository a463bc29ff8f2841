"""The chair's board: a round's open reviews in one table, and steps taken on many at once."""
