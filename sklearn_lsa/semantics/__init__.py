"""Uses of a space beyond scoring: search, tests, coherence and ordering."""
