"""The vocabulary of kinds and predicates, and the shapes that hold data to it."""
