"""Stage 4: models that take arrays and return frozen results."""
