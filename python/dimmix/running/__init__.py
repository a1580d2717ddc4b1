"""Running chains: in parallel, by rounds, until they agree."""
