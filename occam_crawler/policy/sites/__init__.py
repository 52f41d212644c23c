"""What is learnt of a site as it answers: budgets, pace, rungs, recon and repeated text."""
