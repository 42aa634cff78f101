"""What comes from outside and is only proposed: captures, connectors and extraction."""
