"""REST, the SPARQL endpoint and MCP over HTTP."""
