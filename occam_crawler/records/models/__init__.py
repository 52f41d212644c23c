"""The choosers' trained arrays, which `python -m training.records` rebuilds."""
