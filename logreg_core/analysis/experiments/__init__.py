"""Several runs together: their names, comparisons and sweeps."""
