"""Measurements, one file a subject. `make bench` runs them, and docs/performance.md gives the method."""
