"""A response, parsed once: facts about the page, and no decisions."""
