"""How good a model is: its metrics, its coefficients, and cross-validation."""
