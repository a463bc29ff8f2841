"""Life after a go. The app records and guards payments; it moves no money."""
