"""What the middlewares and the download handler of one crawler share."""
