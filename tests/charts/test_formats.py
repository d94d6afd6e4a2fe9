from decimal import Decimal

import pytest

from foodrisk.charts.formats import figure, of_limit, percent, reading_text


@pytest.mark.parametrize(
    ("ratio", "text"),
    [(Decimal("1.001"), ">100%"), (0.999, "<100%"), (1, "100%"), (15.5, "1,550%"), (0.0042, "0.42%"), (None, "–")],
)
def test_only_the_limit_itself_reads_as_a_hundred_percent(ratio, text):
    assert of_limit(ratio) == text


def test_a_rare_failure_does_not_read_as_none():
    assert (percent(1 / 250_000), percent(0), percent(0.08)) == ("0.0004%", "0%", "8.0%")


def test_figures_have_no_exponent():
    assert (figure(123456.0), figure(0.0000123456)) == ("123000", "0.0000123")


def test_a_non_detect_never_reads_as_a_measurement():
    assert (reading_text(0.01, True), reading_text(None, True), reading_text(0.01, False)) == (
        "<0.01",
        "Not detected",
        "0.01",
    )
