"""Pure rules on which URLs and addresses a crawl may ask for."""
