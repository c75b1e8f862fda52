"""Stage 4: the paper's analysis, a layer at a time."""
