import csv
import io
from decimal import Decimal
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.limits import shipped_limits
from foodrisk.ingest import Refusal
from tests.ingest.files import assert_export_imports_again, judged, read

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)

IN_MG_PER_KG = {"mg/kg": 1, "ppm": 1, "μg/g": 1, "g/kg": 1000} | dict.fromkeys(
    ("μg/kg", "µg/kg", "ug/kg", "ppb", "ng/g"), Fraction(1, 1000)
)
units = st.sampled_from(sorted(IN_MG_PER_KG))
amounts = st.builds(lambda digits, places: Decimal(f"{digits}e-{places}"), st.integers(1, 10**20), st.integers(0, 20))
hazards = st.sampled_from(list(HAZARDS))


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


@quick
@given(amounts, units, hazards, st.sampled_from(["", "<", ">", "ND<"]), st.booleans(), st.booleans())
def test_a_change_of_unit_is_exact(amount, unit, hazard, bound, in_cell, comma):
    cell = f"{bound}{amount:f}".replace(".", "," if comma else ".")
    header, cell = (hazard, f"{cell} {unit}") if in_cell else (f"{hazard} ({unit})", cell)
    batch = read(as_csv(["date", "food", header], ["2024-05-06", "rice", cell]), decimal="comma" if comma else "point")
    assert (
        Fraction(batch.readings["value"][0]) * IN_MG_PER_KG[HAZARDS[hazard].unit]
        == Fraction(amount) * IN_MG_PER_KG[unit]
    )
    assert (batch.readings["qualifier"][0] == "measured") == (bound == "")


@quick
@given(st.sampled_from(shipped_limits().limits), units, st.integers(1, 20))
def test_a_value_at_the_limit_passes_and_the_least_excess_fails(limit, unit, places):
    ratio = Fraction(IN_MG_PER_KG[limit.unit]) / IN_MG_PER_KG[unit]
    at = limit.value * ratio.numerator / ratio.denominator
    step = at.scaleb(-places)
    rows = [[limit.in_force_from, limit.food, f"{value:f}"] for value in (at - step, at, at + step)]
    batch = read(as_csv(["production date", "food", f"{limit.hazard} ({unit})"], *rows))
    assert list(judged(batch)["verdict"]) == ["pass", "pass", "fail"]


awkward = st.sampled_from(
    ["=1+1", '="7"', "'=x", "''7", "-2", "@a", "0071", "a,b", 'say "x"', "甲\n乙", "1e5", "_x000D_", ""]
)
texts = awkward | st.text("ab '=+-@0.,;\"米μ", max_size=6)
results = amounts.map("{:f}".format) | st.sampled_from(
    ["1.234", "<0.01", "<LOQ", ">3", "ND", "ND<5", "0", "-1", "/", "=A1", "初检：9；复检：0.1"]
)
sample_rows = st.tuples(
    texts,
    st.sampled_from(
        [("2024-05-06", "", ""), ("2024-05-06", "2023-01-01", ""), ("", "2023-01-01", ""), ("", "", "2024-06-01")]
    ),
    st.sampled_from(["小麦粉", "rice", "米粉", "=food", "Brand X", ""]),
    texts,
    st.lists(
        st.tuples(hazards, results, units, st.sampled_from(["", "合格", "不合格"]), st.sampled_from(["", "≤7"])),
        min_size=1,
        max_size=3,
    ),
)


@settings(quick, max_examples=30)
@given(
    st.lists(sample_rows, min_size=1, max_size=4),
    st.sampled_from(["检验项目", "不合格项目"]),
    st.sampled_from(["en", "zh"]),
)
def test_an_export_imports_again_to_the_same_samples_and_readings(samples, analytes, language):
    header = [
        "id",
        "date",
        "production date",
        "report date",
        "food",
        "producer",
        analytes,
        "result",
        "unit",
        "判定",
        "limit",
    ]
    rows = [
        [sample_id and f"{sample_id}{number}", *dates, food, producer, *reading]
        for number, (sample_id, dates, food, producer, readings) in enumerate(samples)
        for reading in readings
    ]
    always = ["last", "2024-05-06", "", "", "rice", "", "Pb", "0.1", "ppm", "", ""]
    batch = read(as_csv(header, *rows, always), food="barley", foods={"Brand X": "wheat"}, decimal="point")
    assert_export_imports_again(batch, [language])


ROW_KINDS = {
    "read": ["{id},2024-05-06,rice,Pb,0.1", "{id},2024-05-06,rice,Cd,unclear", ",2024-05-06,wheat,Cr,ND"],
    "ignored": [
        "{id},2024-05-06,rice,Zn,20",
        "{id},2024-05-06,rice,Pb,/",
        "End of page",
        "id,date,food,analyte,result (ppm)",
    ],
    "rejected": [
        "{id},never,rice,Pb,0.1",
        "{id},2024-05-06,,Pb,0.1",
        "{id},2024-05-06,rice,Pb,0,1",
        "{id},2024-05-06,rice,,0.1",
    ],
    "blank": ["", ",,,,", " , "],
}


@quick
@given(st.lists(st.sampled_from([(kind, row) for kind, rows in ROW_KINDS.items() for row in rows]), max_size=25))
def test_every_source_row_is_accounted_for(rows):
    rows = [("read", ROW_KINDS["read"][0]), *rows]
    body = "".join(row.format(id=f"S{number}") + "\n" for number, (_, row) in enumerate(rows))
    batch = read(("id,date,food,analyte,result (ppm)\n" + body).encode())
    numbers = {kind: [number for number, (own, _) in enumerate(rows, 2) if own == kind] for kind in ROW_KINDS}
    counts = {kind: len(found) for kind, found in numbers.items()}
    assert batch.understanding()["rows"] == {"total": len(rows) + 1, "heading": 1, **counts}
    assert list(batch.readings["row"]) == numbers["read"]
    assert [problem.row for problem in batch.problems if problem.rejects] == numbers["rejected"]


@quick
@given(st.binary(max_size=60) | st.text('0123456789.,;<>-e×^"\n/ND未检出μgk║(复)', max_size=25).map(str.encode))
def test_any_bytes_in_a_cell_give_readings_or_a_refusal(junk):
    try:
        batch = read(b"id,date,food,Pb (mg/kg)\nA,2024-05-06,rice," + junk)
    except Refusal as refusal:
        assert refusal.problem.remedy()
    else:
        assert all(value == "" or Decimal(value) > 0 for value in batch.readings["value"])
