"""Gradient descent: the settings, the compiled loop, its driver, and the run that comes out."""
