"""The torch side: layers, the networks built from them, and their training loop."""
