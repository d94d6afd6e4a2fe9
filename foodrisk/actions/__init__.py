"""Writes: short, atomic and audited."""
