"""Stage 3: turn the warehouse into arrays with named axes."""
