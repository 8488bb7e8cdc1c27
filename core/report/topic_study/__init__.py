"""The tables, verdicts and page of `crimecast study topics`."""
