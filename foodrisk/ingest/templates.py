"""A blank file to fill in. It has no example rows, which could be imported as real results by mistake."""

import io

import xlsxwriter

from foodrisk.domain.foods import FOODS
from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.stages import STAGES
from foodrisk.ingest.export import in_language
from foodrisk.ingest.samples import DETAILS
from foodrisk.ingest.spreadsheets import add_sheet, write_csv

_HINTS = {
    "date": {"en": "Year first, such as 2025-04-12.", "zh": "年份在前，例如 2025-04-12。"},
    "result": {
        "en": "A number in the header's unit, a bound such as <0.01, or ND. Leave it blank if not tested.",
        "zh": "按表头的单位填写数值，或填 <0.01、未检出。未检验的项目请留空。",
    },
}
_LAST_ROW = 10_000


def template(language: str, format: str) -> bytes:
    """`language` is "en" or "zh"; `format` is "csv" or "xlsx"."""
    fields = ["sample_id", "date", "production_date", "food", *HAZARDS, *DETAILS]
    header = [
        f"{in_language('words', name, language)} ({HAZARDS[name].unit})"
        if name in HAZARDS
        else in_language("headers", name, language)
        for name in fields
    ]
    if format == "csv":
        return b"".join(write_csv(header, []))
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = add_sheet(
            book, in_language("headers", "value", language) if language != "en" else "Results", header, []
        )
        as_text, as_date = book.add_format({"num_format": "@"}), book.add_format({"num_format": "yyyy-mm-dd"})
        for column, name in enumerate(fields):
            if name in ("sample_id", "lot", "date", "production_date"):
                sheet.set_column(column, column, 18, as_date if name.endswith("date") else as_text)
            if hint := _HINTS.get("result" if name in HAZARDS else name.removeprefix("production_")):
                rule: dict[str, object] = {"validate": "any", "input_message": hint[language[:2]]}
            elif choices := {"food": FOODS, "stage": STAGES}.get(name):
                words = [in_language("words", code, language) for code in choices]
                rule = {"validate": "list", "source": words, "show_error": False}
            else:
                continue
            sheet.data_validation(1, column, _LAST_ROW, column, rule)
    return file.getvalue()
