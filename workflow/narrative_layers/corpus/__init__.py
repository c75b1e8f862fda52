"""Stage 2: one corpus file, from the rewrites or from the user's table or books."""
