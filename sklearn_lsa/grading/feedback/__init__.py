"""Explain a score to a teacher, and word feedback for a student."""
