"""What follows each verdict: a URL's plan, its next step, backoff, and its final attempt."""
