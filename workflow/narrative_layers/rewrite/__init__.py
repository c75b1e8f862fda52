"""Stage 1: retell each excerpt in each style, asking for no reply twice."""
