"""Stage 5: is a factor absent, or present but hidden, and how sure is that?"""
