"""The largest input accepted. Memory for the evidence grows with the square of the cells."""

MAX_TEXTS = 50_000
MAX_CELLS = 25_000
MAX_GROUPS = 12  # values of `by`; every pair of them is compared at every layer
MAX_TEXT_CHARACTERS = 100_000
MAX_TABLE_BYTES = 256 * 2**20
MAX_FILES = MAX_CELLS  # in a folder of books, where each work is a cell
MAX_BOOK_BYTES = 32 * 2**20
MAX_FOLDER_BYTES = 2 * 2**30
MAX_UNKNOWN_SHARE = 0.2  # of an author's tokens that an encoder does not know
MAX_CLASSES_IN_A_MATRIX = 30  # more are too many to read, or to list in pairs at every layer
