"""What follows each verdict: the next step, budgets, what is learnt of a site, public sources."""
