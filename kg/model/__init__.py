"""Values and pure rules. Nothing here opens a store."""
