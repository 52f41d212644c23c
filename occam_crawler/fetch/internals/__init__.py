"""Every use of a name that Scrapy, Twisted or scrapy-playwright keeps private or undocumented.

test_internals.py fails when one of them changes, and test_structure.py when one is used elsewhere.
"""
