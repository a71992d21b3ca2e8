"""Distances between spaces: of one pair, of all pairs, and to the nearest."""
