"""Results in the forms that leave the lab: summaries, CSV, a script and a report."""
