"""``EssayGrader``. Start at grader.py; docs/contributing.md follows one essay."""
