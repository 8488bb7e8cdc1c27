"""Stage 1: read files and services into plain rows."""
