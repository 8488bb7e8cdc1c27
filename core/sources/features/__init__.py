"""Sources of features: one module each, listed in `catalogue`."""
