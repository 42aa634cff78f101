"""The journal, Oxigraph, the indexes, and the one way to read and to write them."""
