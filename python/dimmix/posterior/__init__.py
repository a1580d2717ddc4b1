"""What the draws say, and whether to trust them."""
