"""Saved work: the database, the records in it, and the files that carry runs elsewhere."""
