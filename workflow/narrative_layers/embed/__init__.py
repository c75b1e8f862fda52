"""Stage 3: every text at every layer of an encoder."""
