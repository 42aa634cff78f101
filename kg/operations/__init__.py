"""How an operation is declared, checked and run."""
