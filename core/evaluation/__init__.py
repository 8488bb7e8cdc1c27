"""Stage 5: score forecasts and topic fits."""
