"""Weight counts and reduce them to a semantic space."""
