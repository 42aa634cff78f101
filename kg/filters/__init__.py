"""The filter language of AIP-160, compiled to SPARQL."""
