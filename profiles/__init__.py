"""The bundled playbooks. This folder is installed as `occam_crawler.profiles`."""
