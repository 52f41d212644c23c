"""The servers that offer reading and crawling to other programs."""
