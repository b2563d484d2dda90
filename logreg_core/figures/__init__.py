"""Runs in, Plotly figures out."""
