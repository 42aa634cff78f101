"""Reading and writing RDF files. Nothing here touches the store, so all of it can run in a worker."""
