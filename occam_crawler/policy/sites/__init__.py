"""What is learnt of a site's defences as it answers: budgets, pace, rungs and repeated text."""
