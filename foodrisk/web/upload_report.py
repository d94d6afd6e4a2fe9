"""An upload's stored report, in words for its page."""

import re
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from foodrisk.ingest import Problem
from foodrisk.ingest.options import IGNORE
from foodrisk.models import Upload
from foodrisk.web.upload_forms import OptionsForm, field_name

PROBLEMS_SHOWN = 200
LAYOUTS = {
    "wide": _("One row for each sample"),
    "long": _("One row for each result"),
    "notice": _("A notice of failures"),
}
# Remedies are worded for the command line; on a page, each of its options is a part of the preview.
PLACES = {
    **{f"--{name.replace('_', '-')}": field.label for name, field in OptionsForm.base_fields.items()},
    "--column": _("Columns"),
    "--food-name": _("Foods"),
}


def worded(stored: dict[str, Any]) -> dict[str, Any]:
    problem = Problem.from_json(stored)
    remedy = problem.remedy(gettext)
    if places := [str(PLACES[flag]) for flag in dict.fromkeys(re.findall(r"--[a-z-]+", remedy)) if flag in PLACES]:
        remedy = gettext("Fix the file, or set this in the preview: %(places)s.") % {"places": " / ".join(places)}
    return {"problem": problem, "place": problem.place(gettext), "message": problem.message(gettext), "remedy": remedy}


def report_of(upload: Upload) -> dict[str, Any]:
    understanding, columns = upload.understanding, upload.understanding.get("columns", [])
    problems = [worded(stored) for stored in upload.problems[:PROBLEMS_SHOWN]]
    refused = bool(understanding.get("refused"))
    return {
        "upload": upload,
        "counts": upload.counts,
        "understanding": understanding,
        "refusal": problems[0] if refused else None,
        "problems": [] if refused else problems,
        "unit_slips": [worded(stored) for stored in understanding.get("unit_slips", [])],
        "found": _found(understanding),
        "columns_read": [(c, field_name(c["field"])) for c in columns if c["field"] not in ("", IGNORE)],
        "columns_left": [column["header"] for column in columns if column["field"] in ("", IGNORE)],
    }


def _found(understanding: dict[str, Any]) -> list[tuple[Any, Any]]:
    facts: list[tuple[Any, Any]] = [
        (_("Format"), understanding.get("format", "").upper()),
        (_("Layout"), LAYOUTS.get(understanding.get("layout", ""))),
    ]
    for name in ("encoding", "date_order", "decimal"):
        field, value = OptionsForm.base_fields[name], understanding.get(name)
        facts.append((field.label, value and dict(field.choices).get(value, value)))  # type: ignore[attr-defined]
    return [(label, value) for label, value in facts if value]
