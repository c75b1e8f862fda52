"""The files that stages exchange. Each stage imports these, and no other stage."""
