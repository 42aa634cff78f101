"""Bringing in what other memory servers and spreadsheets hold."""
