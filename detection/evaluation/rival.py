"""Runs a detector of the TSB-AD package, unchanged. This script is for TSB-AD's own environment."""

import json
import sys
from importlib import import_module

import numpy as np
import torch


def main(name: str, seed: str, settings: str, data: str, scores: str) -> None:
    torch.manual_seed(int(seed))
    parts = np.load(data)
    tuned = import_module("TSB_AD.HP_list").Optimal_Multi_algo_HP_dict[name]
    detector = getattr(import_module(f"TSB_AD.models.{name}"), name)
    model = detector(feats=parts["train"].shape[1], **{**tuned, **json.loads(settings)})
    model.fit(parts["train"])
    np.save(scores, np.concatenate([model.decision_function(parts[part]).ravel() for part in ("train", "test")]))


if __name__ == "__main__":
    main(*sys.argv[1:])
