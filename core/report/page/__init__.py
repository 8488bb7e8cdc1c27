"""The shell of every HTML page: one file that opens offline, with Vega-Lite for its charts."""
