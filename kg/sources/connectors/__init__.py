"""One module for each system that `connect` reads."""
