"""Entities, facts, notes and their sources."""
