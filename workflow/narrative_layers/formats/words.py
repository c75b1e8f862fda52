"""The columns of words.csv, which lists each author's key terms, and the limits that choose
them."""

COLUMNS = ("group", "author", "term", "rate", "rate_elsewhere", "score", "in_prompt")
MOST_TERMS = 2000  # only this many are tested: those that occur in the most cells
SHUFFLES = 199  # of the authors' labels, to see what scores arise by chance
LEAST_SCORE = 2.0  # a term whose score is nearer to 0 is never listed
FALSE_DISCOVERIES = 0.1  # the share of an author's terms that chance is expected to supply
