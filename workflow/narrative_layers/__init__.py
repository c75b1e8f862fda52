"""Does a language model organise stories by what they tell, or by who tells them?"""

__version__ = "0.1.1"
