"""The experiments of the CCC paper, sections III and V. docs/study-ccc.md describes them."""
