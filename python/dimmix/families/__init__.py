"""What clusters emit: a likelihood, and a prior on its parameters."""
