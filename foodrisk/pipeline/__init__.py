"""The long work between a file and its alerts, and the only importer of `detection`."""
