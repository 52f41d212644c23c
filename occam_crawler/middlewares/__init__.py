"""The ladder as downloader middlewares. They serve any spider; addon.py gives their order."""
