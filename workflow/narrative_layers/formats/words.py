"""What decides which terms words.csv lists. docs/methods.md explains its columns."""

COLUMNS = ("group", "author", "term", "rate", "rate_elsewhere", "score", "in_prompt")
MOST_TERMS = 2000  # that are tested: those which the most cells have
SHUFFLES = 199
LEAST_SCORE = 2.0
FALSE_DISCOVERIES = 0.1  # the share of an author's terms that chance is expected to supply
