"""Files in and out: import, export, and the round trip through an ontology editor."""
