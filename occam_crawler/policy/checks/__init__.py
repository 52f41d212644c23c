"""The checks: when the crawler tests a belief with a request, and what each answer shows."""
