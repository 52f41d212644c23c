"""The access report: figures from manifest lines, and their renderings."""
