"""A state machine: random people try every operation, and plain code checks each step."""
