"""From a user's array or frame to the numbers that a family models."""
