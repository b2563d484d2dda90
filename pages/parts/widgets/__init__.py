"""The elements that pages are built from."""
