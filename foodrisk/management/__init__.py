"""The commands of the `foodrisk` console script."""
