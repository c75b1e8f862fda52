"""Numerical routines on plain arrays, usable without the workflow."""
