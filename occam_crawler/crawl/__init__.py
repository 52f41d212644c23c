"""The `site` spider, with its scheduler, pipelines and extensions."""
