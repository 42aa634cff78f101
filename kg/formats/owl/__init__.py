"""OWL 2's own syntaxes. Each is parsed into one structure, and that is mapped to RDF."""
