"""Stage 7: one page that opens offline."""
