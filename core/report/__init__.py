"""Stage 6: write the files that people read."""
