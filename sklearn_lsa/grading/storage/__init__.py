"""Keep a fitted grader as plain records, in a file or in a pickle."""
