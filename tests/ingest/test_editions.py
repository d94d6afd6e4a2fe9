from datetime import date
from decimal import Decimal

import pytest

from foodrisk.domain.limits import LimitTable, shipped_limits
from foodrisk.ingest import Refusal, limits_csv, read_edition, with_editions

DAY = date(2030, 1, 1)
HEAD = "food,hazard,limit,unit\n"


def edition(text, standard="GB 2762-2030", day=DAY):
    return read_edition(text.encode(), shipped_limits(), standard=standard, in_force_from=day, source="gazette")


def test_a_new_edition_is_the_last_one_with_the_changes():
    new = edition("食品,项目,限量,单位\n小麦粉,镉,≤50,μg/kg\n大麦,总汞,0.02,mg/kg\n大米,铬,删除,\n", "gb2762—2030")
    before = {(x.food, x.hazard): x.value for x in shipped_limits().limits if x.standard == "GB 2762-2025"}
    expected = before | {("wheat_flour", "Cd"): Decimal("0.05"), ("barley", "Hg"): Decimal("0.02")}
    del expected["rice", "Cr"]
    assert {(x.food, x.hazard): x.value for x in new} == expected
    assert {(x.standard, x.in_force_from) for x in new} == {("GB 2762-2030", DAY)}
    assert sum(x.source == "gazette" for x in new) == 2


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("a,b\n1,2\n", "edition_columns"),
        (HEAD + "rice,Cd,,mg/kg\n", "edition_limit"),
        (HEAD + "rice,Cd,0,mg/kg\n", "edition_limit"),
        (HEAD + "rice,Cd,0.1,\n", "edition_limit"),
        (HEAD + "rice,Cd,0,1,mg/kg\n", "extra_cells"),
        (HEAD + "cheese,Cd,0.1,mg/kg\n", "edition_food"),
        (HEAD + "rice,Zn,0.1,mg/kg\n", "edition_hazard"),
        (HEAD + "rice,DON,1,mg/kg\n", "edition_series"),
        (HEAD + "rice,Cd,0.1,mg/kg\nrice,Cd,0.3,mg/kg\n", "edition_twice"),
        (HEAD + "barley,Hg,remove,\n", "edition_no_such_limit"),
    ],
)
def test_a_doubtful_change_is_refused(text, code):
    with pytest.raises(Refusal) as caught:
        edition(text)
    assert caught.value.problem.code == code
    assert str(caught.value)


def test_an_edition_needs_a_new_name_and_a_later_date():
    with pytest.raises(Refusal, match="cannot name"):
        edition(HEAD, standard="GB2762-2025")
    with pytest.raises(Refusal, match="after the last one"):
        edition(HEAD, day=date(2026, 9, 2))


def test_exported_editions_read_back_the_same():
    limits = [*shipped_limits().limits, *edition(HEAD + "rice,Cd,1.125,mg/kg\n")]
    assert list(with_editions(LimitTable([]), limits_csv(limits)).limits) == limits
    assert len(with_editions(shipped_limits(), limits_csv(limits)).limits) == len(limits)
