"""Users' SPARQL, run in worker processes."""
