"""The pages: one module of views for each topic."""
