"""A verdict's note: stored as codes and parameters (`code:a:b;code`), shown as sentences."""

from urllib.parse import quote, unquote

from foodrisk.domain.text import N_, Translate

# code: (sentence, the names of its parameters in stored order). Stored notes depend on both staying as they are.
_NOTES: dict[str, tuple[str, tuple[str, ...]]] = {
    "unlisted": (N_("The food is not in the table of limits, so a limit may exist that the table lacks."), ()),
    "no_limit": (N_("The standard sets no limit for this food."), ()),
    "bound_over_limit": (N_("The detection or reporting limit is above the legal limit, so it proves nothing."), ()),
    "bound_under_limit": (N_("The result gives only a lower bound, which is under the limit."), ()),
    "as_reported": (N_("The file gives no value; the verdict is the one it reports."), ()),
    "unreadable": (N_("The result could not be read."), ()),
    "total_as": (N_("Total arsenic is compared with the limit for inorganic arsenic."), ()),
    "needs_inorganic_as": (N_("Only a test for inorganic arsenic can settle this."), ()),
    "inorganic_as": (N_("Inorganic arsenic is compared with the limit for total arsenic."), ()),
    "needs_total_as": (N_("Only a test for total arsenic can settle this."), ()),
    "says_pass": (N_("The file says passed, but the value is above the limit."), ()),
    "says_fail": (N_("The file says failed, but the value is within the limit. Check the unit."), ()),
    "reported_fail": (N_("The file says failed."), ()),
    "other_limit": (N_("The file states a different limit: %(limit)s %(unit)s."), ("limit", "unit")),
    "retest": (N_("This result is a retest."), ()),
    "conflict": (N_("Another value is recorded for this reading; the conflict is unresolved."), ()),
    "predates": (N_("The sample predates %(standard)s, the first edition on file."), ("standard",)),
    "earlier_pass": (
        N_("The production date is unknown. Under %(standard)s, replaced on %(date)s, this would pass."),
        ("standard", "date"),
    ),
    "earlier_fail": (
        N_("The production date is unknown. Under %(standard)s, replaced on %(date)s, this would fail."),
        ("standard", "date"),
    ),
    "earlier_indeterminate": (
        N_("The production date is unknown. Under %(standard)s, replaced on %(date)s, this would be indeterminate."),
        ("standard", "date"),
    ),
    "earlier_no_limit": (
        N_("The production date is unknown. Under %(standard)s, replaced on %(date)s, there was no limit."),
        ("standard", "date"),
    ),
}


def remark(code: str, *parameters: object) -> str:
    return ":".join([code, *(quote(str(parameter), safe=" /μ") for parameter in parameters)])


def join_remarks(*remarks: str) -> str:
    return ";".join(filter(None, remarks))


def explain_note(note: str, translate: Translate = str) -> str:
    sentences = []
    for part in filter(None, note.split(";")):
        code, *parameters = part.split(":")
        sentence, names = _NOTES[code]
        sentences.append(translate(sentence) % dict(zip(names, map(unquote, parameters), strict=True)))
    return " ".join(sentences)
