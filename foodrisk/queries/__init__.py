"""Reads and filters, shared by pages and the API."""
