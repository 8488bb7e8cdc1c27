"""The CCC paper's baselines, but for the two that are special cases of CCC itself.

docs/study-ccc.md says what each assumes where the paper is silent.
"""
