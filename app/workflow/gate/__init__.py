"""The six rules that every go must pass, and which work counts towards them."""
