"""A sample's details when several uploads describe it."""

from collections.abc import Iterable

from foodrisk.queries.records import Details

DATE_RANK = {"sampling": 2, "production": 1, "report": 0}


def contradiction(stored: Details, given: Details) -> str | None:
    """The field that shows `given` to be another sample under the same id, or one of the two to be wrong."""
    if stored["food"] != given["food"]:
        return "food"
    if stored["date_kind"] == given["date_kind"] != "report" and stored["date"] != given["date"]:
        return "date"
    if "" != stored["production_date"] != given["production_date"] != "":
        return "production_date"
    return None


def fold(accounts: Iterable[tuple[Details, bool]]) -> Details:
    """Join accounts in order of arrival: a later one fills gaps, and overrides only if it is a correction."""
    joined: Details = {}
    for given, correction in accounts:
        earlier = joined or given
        stated = {name: value for name, value in given.items() if value and (correction or not earlier[name])}
        gain = DATE_RANK[given["date_kind"]] - DATE_RANK[earlier["date_kind"]]
        dated = given if gain > 0 or (gain == 0 and correction) else earlier
        joined = earlier | stated | {"date": dated["date"], "date_kind": dated["date_kind"]}
        if joined["date_kind"] == "production":
            joined["date"] = joined["production_date"] or joined["date"]
        # A sample that any ordinary file lists is a sample of the market, even if a notice names it too.
        joined["notice"] = earlier["notice"] and (given["notice"] or correction)
    return joined
