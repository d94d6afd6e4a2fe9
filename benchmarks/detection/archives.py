"""Write the simulated flour series as archives for `foodrisk evaluate`.

python benchmarks/detection/archives.py FOLDER [--draws 30] [--recorded SAMPLES.csv EVENTS.csv LAST_TRAINING_DAY]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from detection.evaluation.metrics import label_events
from foodrisk.simulation import HAZARDS, Event, Scenario, Simulated, scenario
from foodrisk.simulation.series import COLUMN


def write(path: Path, drawn: Scenario) -> None:
    data, split = drawn.data, drawn.train_rows
    label, counted = label_events([(event.first, event.last) for event in data.events], len(data.values))
    causes, kinds = np.zeros(data.values.shape, dtype=bool), np.full(len(label), "", dtype="U14")
    for event in data.events:
        causes[event.first : event.last + 1, event.column] = True
        kinds[event.first : event.last + 1] = "coupling_break" if event.kind in ("decouple", "invert") else event.kind
    np.savez_compressed(
        path,
        train=data.values[:split],
        test=data.values[split:],
        censored=data.censored,
        dates=data.dates,
        label=label[split:],
        counted=counted[split:],
        causes=causes[split:],
        kinds=kinds[split:],
    )


def recorded(samples: str, events: str, last_training_day: str) -> Scenario:
    """A wide file of the ten hazards, and its events as `first_day,last_day,kind,hazard`."""
    table = pd.read_csv(samples, dtype=str, keep_default_na=False)
    cells = table[[f"{hazard.code} ({hazard.unit})" for hazard in HAZARDS]].to_numpy(str)
    values = np.where(cells == "", "nan", np.char.lstrip(cells, "<")).astype(float)
    dates = table["date"].to_numpy(str).astype("datetime64[D]")

    def rows_through(day: np.datetime64) -> int:
        return int(np.searchsorted(dates, day, "right"))

    planted = tuple(
        Event(kind, COLUMN[hazard], rows_through(np.datetime64(first) - 1), rows_through(np.datetime64(last)) - 1)
        for first, last, kind, hazard in pd.read_csv(events).to_numpy()
    )
    data = Simulated(values, np.char.startswith(cells, "<"), dates, planted)
    return Scenario(data, rows_through(np.datetime64(last_training_day)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=30, help="of series with events; the quiet kinds get half each")
    parser.add_argument("--recorded", nargs=3, metavar=("SAMPLES", "EVENTS", "LAST_TRAINING_DAY"))
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for seed in range(arguments.draws):
        write(arguments.folder / f"flour-{seed:02d}.npz", scenario(seed))
        kind = "raised" if seed % 2 else "quiet"
        write(
            arguments.folder / f"{kind}-{seed:02d}.npz", scenario(100 + seed, quiet=True, raised_limit=kind == "raised")
        )
    if arguments.recorded:
        write(arguments.folder / "recorded.npz", recorded(*arguments.recorded))


if __name__ == "__main__":
    main()
