"""Sketches: making them from collections of spaces, holding them, and saving them."""
