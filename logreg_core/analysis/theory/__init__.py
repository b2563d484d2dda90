"""The textbook beside a run: its bounds, and one update worked out."""
