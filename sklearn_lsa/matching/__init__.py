"""The default measure: match the words of an answer with those of each wording."""
