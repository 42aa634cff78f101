"""`kg.open`."""
