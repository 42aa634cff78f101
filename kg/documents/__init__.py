"""The vault: Markdown documents with revisions and links, and their mirror in files."""
