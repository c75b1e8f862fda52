"""One module for each rule, named after it. Its `run` reads files and writes files."""
