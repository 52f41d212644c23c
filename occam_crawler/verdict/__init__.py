"""Outcomes and reasons, and the markers, rules and model that give a page its verdict."""
