"""The workbench: static pages that call the public operations from the browser."""
