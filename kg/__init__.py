"""kg: an RDF knowledge-graph server that is the long-term memory of AI agents and their teams."""

__version__ = "0.1.0"
