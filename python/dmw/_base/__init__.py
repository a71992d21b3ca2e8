"""What every other folder uses. Nothing here knows of spaces or methods."""
