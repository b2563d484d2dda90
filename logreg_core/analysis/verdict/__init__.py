"""Whether a run converged, why not, and what to change."""
