"""`foodrisk evaluate`: detectors and baselines on a labelled dataset. Needs no database."""

from foodrisk import environment
from foodrisk.pipeline.detectors import evaluate


def main(argv: list[str]) -> int:
    environment.check()
    return evaluate(argv)
