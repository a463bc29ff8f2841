"""What a team writes: its draft, its files and its frozen revisions."""
