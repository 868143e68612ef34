"""The sklearn-lsa command, and the tables that it reads and writes."""
