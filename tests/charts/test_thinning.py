from hypothesis import given, settings
from hypothesis import strategies as st

from foodrisk.charts.thinning import thin

readings = st.lists(st.tuples(st.none() | st.floats(0, 1e6), st.booleans()), min_size=1, max_size=200)


@settings(derandomize=True, deadline=None)
@given(readings)
def test_thinning_keeps_the_ends_the_extremes_and_every_marked_point(pairs):
    values, marked = zip(*pairs, strict=True)
    kept = thin(values, marked, points=10)
    assert kept == sorted(set(kept))
    assert {0, len(values) - 1} | {place for place, mark in enumerate(marked) if mark} <= set(kept)
    assert len(kept) <= 12 + sum(marked)
    if known := [value for value in values if value is not None]:
        assert {min(known), max(known)} <= {values[place] for place in kept}
