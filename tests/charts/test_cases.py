import plotly.graph_objects as go

from foodrisk.charts.cases import episode_chart, pair_points, shares_chart
from foodrisk.charts.network import scatter_chart

MARKUP = '<a href="/logout/">S</a>'


def address(pk):
    return f"/samples/{pk}/"


def evidence(steps, first, last):
    def trace():
        fixed = {"values": 0.02, "expected": 0.02, "low": 0.01, "high": 0.03, "limits": 0.1, "censored": False}
        return {name: [value] * steps for name, value in fixed.items()}

    return {
        "dates": ["2024-01-01"] * steps,
        "sample_ids": list(range(steps)),
        "codes": [MARKUP] * steps,
        "scores": [-1.0] * steps,
        "threshold": -0.5,
        "first": first,
        "last": last,
        "traces": {"Cd": trace(), "Pb": trace()},
    }


def test_an_episode_is_shaded_over_aligned_traces():
    chart = episode_chart(evidence(30, 10, 19), ["Cd", "Pb"], address)
    layout = go.Figure(chart.figure).layout
    assert [(shape.x0, shape.x1) for shape in layout.shapes if shape.type == "rect"] == [(9.5, 19.5)]
    assert layout.yaxis.domain[0] > layout.yaxis2.domain[1] > layout.yaxis2.domain[0] > layout.yaxis3.domain[1]
    assert chart.rows[0][1:] == ["2024-01-01", "0.02", "0.01 – 0.03", "0.02", "0.01 – 0.03", "-1"]


def test_a_long_episode_is_thinned_but_keeps_neighbouring_exceedances():
    long = evidence(20_000, 60, 19_000)
    long["traces"]["Cd"]["values"][7000:7003] = [0.11, 0.3, 0.12]
    chart = episode_chart(long, ["Cd"], address)
    assert len(chart.rows) < 1000
    assert {"0.11", "0.3", "0.12"} <= {row[2] for row in chart.rows}


def test_a_detection_limit_above_the_legal_one_is_not_drawn_as_an_exceedance():
    shown = evidence(5, 2, 3)
    shown["traces"]["Cd"] |= {"values": [0.5] * 5, "censored": [True, False, True, True, True]}
    readings = next(trace for trace in episode_chart(shown, ["Cd"], address).figure["data"] if "marker" in trace)
    assert readings["marker"]["symbol"] == ["circle-open", "triangle-up", "circle-open", "circle-open", "circle-open"]


def test_sample_ids_stay_text_in_labels():
    shown = evidence(5, 2, 3)
    charts = (
        episode_chart(shown, ["Cd"], address),
        scatter_chart(("Pb", "Cd"), pair_points(shown, ("Pb", "Cd")), address),
    )
    for chart in charts:
        labels = [text for trace in go.Figure(chart.figure).data for text in trace.text or ()]
        assert labels
        assert all(text.startswith('&lt;a href="/logout/"&gt;') for text in labels)


def test_shares_are_ranked():
    assert go.Figure(shares_chart({"Pb": 0.2, "Cd": 0.8, "Hg": None}).figure).data[0].y == ("Cd", "Pb")
