"""What every subject stands on: access, history, transitions and the outbox."""
