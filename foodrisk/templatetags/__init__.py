"""Template tags: `ui` has the building blocks of a page, `labels` the names and tags of stored codes."""
