"""Small files for the tests, and what they yield in a form that is easy to compare."""

from textwrap import dedent

import pytest

from foodrisk.domain.limits import shipped_limits
from foodrisk.ingest import FileOptions, Refusal, judge_readings, read_file


def read(file, **options):
    data = dedent(file).lstrip("\n").encode() if isinstance(file, str) else file
    return read_file(data, FileOptions(**options))


def refusal(file, **options):
    with pytest.raises(Refusal) as caught:
        read(file, **options)
    return caught.value


def judged(batch):
    readings = batch.readings.join(judge_readings(batch.samples, batch.readings, shipped_limits()))
    return readings.join(batch.samples.drop(columns=["sheet", "row"]), on="sample")


def lines(batch, columns="sample_id hazard value"):
    frame = judged(batch)
    frame["date"] = frame["date"].dt.strftime("%Y-%m-%d")
    return [" ".join(str(cell) for cell in row if cell != "") for row in frame[columns.split()].to_numpy()]


def problems(batch):
    return [(problem.row, problem.code) for problem in batch.problems]
