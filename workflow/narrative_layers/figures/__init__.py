"""Stage 6: figures, which draw finished numbers and compute none."""
