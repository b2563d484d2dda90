"""A tab, its address, and the tables and runs that it points to."""
