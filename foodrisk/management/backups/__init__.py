"""Backups: one zip file that any database and any storage can be filled from.

manifest.json         the format's version, the schema's migration, and the SHA-256 of every other member
tables/NAME.jsonl     a JSON array of rows on each line, their columns named in the manifest
files/NAME            an upload or a model, under its name in the storage
"""
