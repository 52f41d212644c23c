"""Training the models that choose a record's values, and scoring the built-in schemas."""
