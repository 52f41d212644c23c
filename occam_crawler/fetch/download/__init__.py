"""The download handler, with its plain path, its browser and the address guard of both."""
