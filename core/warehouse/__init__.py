"""Stage 2: keep rows, counts and results in DuckDB."""
