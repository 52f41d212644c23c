"""Pure judgement: what came back, and what to do next."""
