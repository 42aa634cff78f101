"""Exact copies of files and web pages, and the text that is recalled from them."""
