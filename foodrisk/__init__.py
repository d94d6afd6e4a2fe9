"""Legal verdicts and early warnings for contaminants in cereals."""
