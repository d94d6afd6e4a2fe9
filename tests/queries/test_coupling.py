from foodrisk.queries.coupling import changes_between, usual_graph


def graph(**pairs):
    """Pb's edges, each given as (MIC, correlation, significant)."""
    edges = [
        {"source": "Pb", "target": target, "mic": mic, "correlation": sign, "significant": significant}
        | {"neighbour": True, "samples": 60}
        for target, (mic, sign, significant) in pairs.items()
    ]
    return {"start": "a", "end": "b", "samples": 60, "hazards": ["Pb", *pairs], "edges": edges}


STRONG, OPPOSED, CHANCE, UNTESTED = (0.8, 0.9, True), (0.7, -0.8, True), (0.2, 0.1, False), (None, None, False)


def test_an_edge_is_usual_where_most_windows_that_measured_it_have_it():
    usual = usual_graph(
        [
            graph(Cd=STRONG, Cr=STRONG, DON=STRONG),
            graph(Cd=STRONG, Cr=CHANCE, DON=UNTESTED),
            graph(Cd=CHANCE, Cr=CHANCE),
        ]
    )
    assert {edge["target"]: (edge["mic"], edge["significant"]) for edge in usual["edges"]} == {
        "Cd": (0.8, True),
        "Cr": (0.2, False),
        "DON": (0.8, True),
    }


def test_changes_are_new_lost_or_reversed():
    before, after = (
        graph(Cd=CHANCE, Cr=STRONG, DON=STRONG, OTA=STRONG),
        graph(Cd=STRONG, Cr=CHANCE, DON=OPPOSED, OTA=STRONG),
    )
    assert changes_between(before, after) == {("Pb", "Cd"): "new", ("Pb", "Cr"): "lost", ("Pb", "DON"): "reversed"}


def test_a_pair_that_was_not_tested_or_barely_moved_has_not_changed():
    assert changes_between(graph(Cd=STRONG, Cr=(0.31, 0.3, True)), graph(Cd=UNTESTED, Cr=(0.29, 0.3, False))) == {}
