"""Crime forecasts by place and type, and the news themes that move with them."""
