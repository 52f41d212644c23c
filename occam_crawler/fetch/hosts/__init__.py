"""What is known of each host and site while it is being fetched from."""
