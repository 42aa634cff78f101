"""The `kg` command. It starts fast, so heavy imports stay inside the commands that need them."""
