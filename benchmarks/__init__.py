"""Speed and detection benchmarks. They run from a checkout, after `python run.py setup`."""
