"""What a run means: the exact optimum, the verdict, metrics, comparisons and sweeps."""
