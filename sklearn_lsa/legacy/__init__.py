"""Everything that opens what earlier releases stored, and nothing else."""
