"""Kinds, predicates, shapes and RDF import."""
