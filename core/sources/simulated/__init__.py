"""A simulated city with known causes, for the demo, tests and benchmarks."""
