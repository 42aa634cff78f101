"""The ways in. A door translates; it decides nothing."""
