"""What outlives a crawl: sessions, clearances, site memory and the monkey queue."""
