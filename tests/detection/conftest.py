import pytest

from foodrisk.simulation import scenario


@pytest.fixture(scope="session")
def flour():
    """Irregular dates, partial panels and non-detects, as the keywords of `fit` and `score`."""
    data = scenario(5, rows=1500, sampling="irregular").data
    return {"values": data.values, "censored": data.censored, "dates": data.dates}
