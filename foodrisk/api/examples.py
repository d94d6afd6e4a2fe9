"""The schema's examples, all of one invented sample. A test sends the requests and compares the answers."""

from typing import Any

from drf_spectacular.utils import OpenApiExample


def _request(name: str, value: dict[str, Any]) -> OpenApiExample:
    return OpenApiExample(name, value, request_only=True)


def _response(name: str, value: dict[str, Any]) -> OpenApiExample:
    return OpenApiExample(name, value, response_only=True)


_SENT = {
    "sample_id": "A-1",
    "date": "2024-03-01",
    "food": "wheat flour",
    "region": "Henan",
    "readings": [{"hazard": "Cd", "value": 0.135, "unit": "mg/kg"}],
}
_JUDGED = {"hazard": "Cd", "qualifier": "measured", "value": "0.135", "unit": "mg/kg", "limit": "0.1", "ratio": 1.35}
_JUDGED |= {"standard": "GB 2762-2022", "verdict": "fail", "note": "", "state": "current"}
_OF_SAMPLE = {"sample_id": "A-1", "dataset": "inspections", "simulated": False, "food": "wheat_flour"}
_DATES = {"date": "2024-03-01", "edition_date": "2024-03-01"}
_FAILS = {"verdict": "fail", "judged": 1, "failed_hazards": ["Cd"]}

BATCH = _request("A batch of one sample", {"dataset": "inspections", "samples": [_SENT]})
ASSESSED_SAMPLE = _request("Flour with cadmium", _SENT)
REVIEW = _request("Close as confirmed", {"version": 0, "status": "closed", "resolution": "confirmed"})
BULK_REVIEW = _request("Acknowledge", {"alerts": [{"id": 1, "version": 0}], "status": "acknowledged"})

ASSESSMENT = _response(
    "It fails", {"food": "wheat_flour", "edition_date": "2024-03-01", **_FAILS, "readings": [_JUDGED]}
)
SAMPLE = _response(
    "A failing sample",
    {"id": 1, **_OF_SAMPLE, **_DATES, "date_kind": "sampling", "production_date": None, "food_name": "wheat flour"}
    | {"region": "Henan"}
    | dict.fromkeys(("stage", "producer", "business", "lot", "laboratory", "temperature", "humidity", "packaging"), "")
    | {"notice": False, **_FAILS, "peak_ratio": 1.35, "in_conflict": False, "withdrawn": False},
)
READING = _response(
    "A failing reading",
    {"id": 1, "sample": 1, **_OF_SAMPLE, **_DATES, **_JUDGED, "retest": False}
    | {"upload": 1, "file": "batch.csv", "sha256": "0" * 64, "sheet": "", "row": 2, "column": "value"}
    | {"reported": "0.135", "reported_unit": "mg/kg"},
)
SUMMARY = _response(
    "One sample, which fails",
    {"samples": 1, "readings": 1, "passed": 0, "failed": 1, "indeterminate": 0, "no_limit": 0, "from_notices": 0}
    | {"rate": {"failed": 1, "judged": 1, "value": 1.0, "interval": [0.2065, 1.0]}}
    | {"first_date": "2024-03-01", "last_date": "2024-03-01"},
)
ALERT = _response(
    "An exceedance",
    {"id": 1, **_OF_SAMPLE, "kind": "exceedance", "legal": True, "start": "2024-03-01", "end": "2024-03-01"}
    | {
        "summary": "Sample A-1 (Wheat flour, 2024-03-01) fails: "
        "Cd is 0.135 mg/kg against a limit of 0.1 mg/kg (GB 2762-2022)."
    }
    | {"hazards": ["Cd"], "severity": 1.35, "sample": 1, "monitor": None, "model": None, "standing": True}
    | {"backfilled": True, "status": "open", "resolution": "", "assignee": None, "due": None, "version": 0}
    | {"created_at": "2024-09-02T09:30:00+08:00"},
)
