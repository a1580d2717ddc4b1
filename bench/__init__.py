"""Speed and quality beside other tools. ``make bench`` runs it all."""
