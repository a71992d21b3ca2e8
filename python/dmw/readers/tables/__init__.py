"""Delimited text, and the kinds of space that a table can hold."""
