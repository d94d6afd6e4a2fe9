"""What can be wrong with a file or a row, in words for the person who must fix it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from foodrisk.domain.text import N_, Translate

# code: (what is wrong, what to do). Stored problems depend on the codes and their parameters staying as they are.
_TEXTS: dict[str, tuple[str, str]] = {
    "empty_file": (N_("The file holds no rows."), N_("Send a file with a header row and at least one result.")),
    "not_a_table": (
        N_("The file is not a table of text or a workbook."),
        N_("Save it as CSV or XLSX, without a password, and send it again."),
    ),
    "bad_encoding": (
        N_("The file cannot be read as %(encoding)s text."),
        N_("Name its encoding with --encoding, or save it as CSV UTF-8."),
    ),
    "broken_quote": (
        N_("A quotation mark opens a cell and is never closed, which swallows the rows after it."),
        N_("Remove the quotation mark or close it."),
    ),
    "bad_workbook": (
        N_("The workbook is damaged or protected by a password."),
        N_("Open it in a spreadsheet program and save it again as XLSX, without a password."),
    ),
    "workbook_too_large": (N_("The workbook unpacks to more than %(limit)s MB."), N_("Split it into smaller files.")),
    "sheet_too_large": (
        N_("A sheet spans more than %(limit)s cells."),
        N_("Delete stray cells far outside the table, or split the sheet."),
    ),
    "file_too_large": (N_("The file is larger than %(limit)s MB."), N_("Split it into smaller files.")),
    "too_many_readings": (N_("The file holds more than %(limit)s readings."), N_("Split it into smaller files.")),
    "too_many_cells": (N_("The file holds more than %(limit)s rows or cells."), N_("Split it into smaller files.")),
    "too_many_columns": (N_("A row has more than %(limit)s cells."), N_("Delete the columns that are not needed.")),
    "bad_option": (
        N_("“%(value)s” is not a valid value for %(option)s."),
        N_("Use one of: %(choices)s."),
    ),
    "bad_pair": (N_("“%(value)s” has no equals sign."), N_("Write it as SOURCE=FIELD.")),
    "unknown_column": (
        N_("The file has no column named “%(name)s”."),
        N_("Check --column against the file's headers: %(headers)s."),
    ),
    "no_hazards": (
        N_("No column was recognised as a hazard's results."),
        N_("Name the columns with --column SOURCE=FIELD, for example --column Pb_total=Pb."),
    ),
    "no_readings": (
        N_("The file holds no result for any of the hazards that Foodrisk judges."),
        N_("Check that it is the right file, and name any column that was not recognised with --column."),
    ),
    "no_date_column": (
        N_("No column was recognised as the date."),
        N_("Add a sampling date, or name its column with --column SOURCE=date."),
    ),
    "no_food_column": (
        N_("No column was recognised as the food."),
        N_("Give the food with --food, or name its column with --column SOURCE=food."),
    ),
    "no_unit": (
        N_("No unit is stated for “%(name)s”, and a wrong guess would be off by a factor of 1,000."),
        N_("State the unit in the file, or give it with --unit mg/kg, --unit ug/kg or --unit standard."),
    ),
    "ambiguous_dates": (
        N_("The file does not settle whether the day or the month comes first in “%(text)s”."),
        N_("Choose with --date-order dmy or --date-order mdy."),
    ),
    "ambiguous_year": (
        N_("The file does not settle which part of “%(text)s” is the year."),
        N_("Choose with --date-order ymd, --date-order dmy or --date-order mdy."),
    ),
    "ambiguous_decimal": (
        N_("The file does not settle whether the mark in “%(text)s” separates decimals or thousands."),
        N_("Choose with --decimal point or --decimal comma."),
    ),
    "unsure_hazard": (
        N_("“%(text)s” may be %(hazard)s, but was not read because the rest of the name is unknown."),
        N_("Map it with --column, to %(hazard)s or to ignore."),
    ),
    "table_not_read": (
        N_("This table has results but neither sample ids nor dates, so it was not read."),
        N_("If it holds samples, add their ids or dates."),
    ),
    "missing_analyte": (N_("The result “%(text)s” has no hazard named beside it."), N_("Name the hazard in this row.")),
    "slip_high": (
        N_("The results for %(hazard)s, such as “%(text)s” in %(unit)s, are far above the usual levels."),
        N_("Check whether the unit should be %(other)s."),
    ),
    "slip_low": (
        N_("The results for %(hazard)s, such as “%(text)s” in %(unit)s, are far below the usual levels."),
        N_("Check whether the unit should be %(other)s."),
    ),
    "slip_single": (
        N_("The result “%(text)s” for %(hazard)s is at least 100 times the limit for wheat flour."),
        N_("Check that it is in %(unit)s."),
    ),
    "edition_columns": (N_("The file's header was not found."), N_("Give it these columns: %(columns)s.")),
    "edition_name": (
        N_("“%(text)s” cannot name a new edition."),
        N_("Give a name of up to %(limit)s characters that is not on file yet, such as GB 2762-2030."),
    ),
    "edition_date": (
        N_("A new edition must come into force after the last one, %(standard)s of %(date)s."),
        N_("Give a later date."),
    ),
    "edition_series": (
        N_("%(text)s is not governed by %(series)s."),
        N_("Add contaminants (GB 2762) and mycotoxins (GB 2761) as separate editions."),
    ),
    "edition_food": (N_("“%(text)s” is not a food in the table of limits."), N_("Use one of: %(choices)s.")),
    "edition_hazard": (N_("“%(text)s” is not a hazard that Foodrisk judges."), N_("Use one of: %(choices)s.")),
    "edition_limit": (
        N_("The limit “%(text)s” is not a positive number with a unit."),
        N_("Write a number without thousands separators and give its unit, or write “remove” to remove the limit."),
    ),
    "edition_twice": (N_("This food and hazard are given two different limits."), N_("Keep one of the rows.")),
    "edition_no_such_limit": (
        N_("There is no limit for %(hazard)s in %(food)s to remove."),
        N_("Check the food and the hazard."),
    ),
    "edition_empty": (N_("The changes would remove every limit."), N_("Keep at least one limit.")),
    "unreadable_result": (
        N_("The result “%(text)s” cannot be read, and is recorded as having no value."),
        N_("Write a number, a bound such as <0.01, or ND."),
    ),
    "missing_unit": (
        N_("The result “%(text)s” has no unit, and is recorded as having no value."),
        N_("State the unit in the file, or give it with --unit."),
    ),
    "unknown_unit": (
        N_("The unit “%(unit)s” is not a mass fraction, so “%(text)s” is recorded as having no value."),
        N_("Report the result in mg/kg or μg/kg."),
    ),
    "unreadable_bound": (
        N_("The detection limit “%(bound)s” cannot be read, so “%(text)s” is recorded as having no value."),
        N_("Write the detection limit as a number, with its unit."),
    ),
    "unused_date": (
        N_("The date “%(text)s” cannot be read, so another of the sample's dates was used."),
        N_("Write the date as YYYY-MM-DD."),
    ),
    "unreadable_date": (N_("The date “%(text)s” cannot be read."), N_("Write the date as YYYY-MM-DD.")),
    "future_date": (N_("The date %(date)s lies more than a year in the future."), N_("Check its year.")),
    "missing_date": (N_("The sample has no date."), N_("Add its sampling date.")),
    "missing_food": (N_("The sample has no food."), N_("Name the food in the file, or give it with --food.")),
    "long_id": (N_("The sample id is longer than %(limit)s characters."), N_("Shorten the id.")),
    "damaged_id": (
        N_("A spreadsheet has rounded the sample id to “%(text)s”, so samples can no longer be told apart."),
        N_("Format the id column as text and enter the ids again."),
    ),
    "extra_cells": (
        N_("The row has more cells than the header, so its values may sit in the wrong columns."),
        N_("Put quotation marks around any cell that contains the separator, such as a decimal comma."),
    ),
    "sample_differs": (
        N_("Sample %(sample_id)s already has another date or food, in row %(first_row)s."),
        N_("Correct the date or the food, or give each sample its own id."),
    ),
    "sample_clash": (
        N_("Sample %(sample)s is already stored with %(field)s “%(stored)s”, but this row says “%(given)s”."),
        N_("Correct the sample id, send the file as a correction, or withdraw the earlier upload."),
    ),
}

REJECTING = frozenset(
    {
        "unreadable_date",
        "missing_analyte",
        "future_date",
        "missing_date",
        "missing_food",
        "long_id",
        "damaged_id",
        "extra_cells",
        "sample_differs",
        "sample_clash",
    }
)
_LONGEST_TEXT = 200


def clip(text: str) -> str:
    return text[:_LONGEST_TEXT].rstrip()


@dataclass
class Problem:
    code: str
    params: dict[str, Any] = field(default_factory=dict)
    sheet: str = ""
    row: int | None = None
    column: str = ""
    text: str = ""

    def __post_init__(self) -> None:
        self.text = clip(self.text)

    @property
    def rejects(self) -> bool:
        """Whether the row was left out, rather than read with a doubt."""
        return self.code in REJECTING

    def message(self, translate: Translate = str) -> str:
        return translate(_TEXTS[self.code][0]) % {"text": self.text, **self.params}

    def remedy(self, translate: Translate = str) -> str:
        return translate(_TEXTS[self.code][1]) % {"text": self.text, **self.params}

    def place(self, translate: Translate = str) -> str:
        parts = (
            (N_("sheet “%(sheet)s”"), self.sheet),
            (N_("row %(row)s"), self.row),
            (N_("column “%(column)s”"), self.column),
        )
        values = {"sheet": self.sheet, "row": self.row, "column": self.column}
        return ", ".join(translate(part) % values for part, known in parts if known)

    def __str__(self) -> str:
        place = self.place()
        return f"{place}{': ' if place else ''}{self.message()} {self.remedy()}"

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**stored)


@dataclass
class ColumnReport:
    """One source column, as it was understood. `field` is "" for a column that is not read."""

    header: str
    field: str = ""
    unit: str = ""
    examples: tuple[str, ...] = ()
    sheet: str = ""

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "examples": list(self.examples)}


class Refusal(Exception):
    """The file as a whole cannot be read. `columns` holds its columns as far as they were understood."""

    def __init__(self, problem: Problem, columns: Sequence[ColumnReport] = ()) -> None:
        super().__init__(problem)
        self.problem = problem
        self.columns = list(columns)
