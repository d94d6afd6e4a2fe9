"""The administrators' pages: users, API keys, datasets, jobs and the audit log."""
