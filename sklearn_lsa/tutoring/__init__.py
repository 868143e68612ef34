"""What a student has covered: span geometry, rubrics and live dialogues."""
