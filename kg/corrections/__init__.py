"""Changing what is remembered: ending, merging, promoting and erasing."""
