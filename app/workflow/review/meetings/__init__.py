"""Meetings of the panel: their agendas, and the recusals, votes and minutes of each item."""
