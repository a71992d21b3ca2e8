"""How far to trust a distance, and whether groups of spaces differ."""
