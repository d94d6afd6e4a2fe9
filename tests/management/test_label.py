import csv
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from foodrisk.management.label import main

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "cases"


def cases(suffix):
    named = {path.name.removesuffix(suffix): path for path in CASES.glob(f"*{suffix}")}
    files = (path for path in sorted(CASES.iterdir()) if path.stem in named)
    return [pytest.param(path, named[path.stem], id=path.name) for path in files]


def comparable(rows, columns):
    return sorted(
        [str(Decimal(row[c]).normalize()) if c == "value" and row[c] else row[c] for c in columns] for row in rows
    )


@pytest.fixture
def label(capsys, tmp_path):
    def run(file, *options):
        if isinstance(file, str):
            (tmp_path / "file.csv").write_text(file, encoding="utf-8")
            file = tmp_path / "file.csv"
        status = main([str(file), *map(str, options)])
        out, err = capsys.readouterr()
        return status, list(csv.DictReader(out.splitlines())), err

    return run


@pytest.mark.parametrize(("file", "answer"), cases(".expected.csv"))
def test_each_case_gives_its_expected_readings(label, file, answer):
    expected = list(csv.DictReader(answer.read_text(encoding="utf-8").splitlines()))
    _, rows, _ = label(file)
    assert comparable(rows, expected[0]) == comparable(expected, expected[0])


@pytest.mark.parametrize(("file", "answer"), cases(".refusal.txt"))
def test_each_ambiguous_case_is_refused_with_the_option_that_settles_it(label, file, answer):
    status, rows, err = label(file)
    assert (status, rows) == (1, [])
    assert answer.read_text().strip() in err


def test_options_settle_a_file_and_as_of_picks_the_limits(label):
    options = ["--column", "When=date", "--food", "wheat_flour", "--unit", "standard", "--date-order", "dmy"]
    status, rows, _ = label("id,When,BaP\nA,03/04/2015,3.1\n", *options, "--as-of", "2024-01-01")
    assert status == 0
    assert ",".join(rows[0]) == "sample_id,date,food,hazard,qualifier,value,unit,limit,standard,verdict,note"
    assert ",".join(rows[0].values()) == "A,2015-04-03,wheat_flour,BaP,measured,3.1,μg/kg,2,GB 2762-2022,fail,"


def test_a_bad_row_is_listed_and_the_other_readings_are_still_printed(label):
    status, rows, err = label("id,date,food,Pb (mg/kg)\nA,soon,rice,0.1\nB,2024-05-06,rice,0.1\n")
    assert (status, [row["sample_id"] for row in rows]) == (1, ["B"])
    assert "row 2, column “date”: The date “soon” cannot be read" in err


def test_both_values_of_a_conflict_are_printed_and_a_repeat_is_not(label):
    _, rows, _ = label("id,date,food,Pb (mg/kg)\n" + "".join(f"A,2024-05-06,rice,{v}\n" for v in (0.1, 0.3, 0.1)))
    assert [(row["value"], "conflict" in row["note"]) for row in rows] == [("0.1", True), ("0.3", True)]


def test_a_missing_file_gets_a_message(label, tmp_path):
    status, _, err = label(tmp_path / "absent.csv")
    assert status == 1
    assert "absent.csv" in err


def test_labelling_imports_neither_django_nor_torch():
    script = (
        "import sys; from foodrisk.management.label import main; status = main(sys.argv[1:]);"
        "sys.exit(status + 2 * bool({'django', 'torch'} & set(sys.modules)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, CASES / "semicolons-cp1252.csv"], cwd=ROOT, capture_output=True
    )
    assert (done.returncode, done.stdout.decode().count("μg/kg")) == (0, 4)


def test_an_exported_edition_judges_from_its_first_day(label, tmp_path):
    edition = tmp_path / "edition.csv"
    edition.write_text("standard,in_force_from,food,hazard,limit,unit\nGB 2762-2030,2030-01-01,rice,Pb,100,ug/kg\n")
    _, rows, _ = label(
        "id,date,food,Pb (mg/kg)\nA,2029-12-31,rice,0.15\nB,2030-01-01,rice,0.15\n", "--edition", edition
    )
    assert [(row["limit"], row["verdict"]) for row in rows] == [("0.2", "pass"), ("0.1", "fail")]


def test_an_id_is_printed_as_it_is_unless_a_spreadsheet_would_run_it(label):
    _, rows, _ = label("id,date,food,Pb (mg/kg)\n0071,2024-05-06,rice,0.1\n=A1,2024-05-06,rice,0.1\n")
    assert [row["sample_id"] for row in rows] == ["0071", "'=A1"]
