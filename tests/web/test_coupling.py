import plotly.graph_objects as go
import pytest

from tests.support import as_csv, flour_table, send
from tests.web.reading import figures, words


@pytest.fixture
def flour(db):
    """Cr follows DON until the last 60 samples, which begin on 2024-12-06."""
    table = flour_table(400)
    table.loc[340:, "Cr (mg/kg)"] = flour_table(60, seed=1)["Cr (mg/kg)"].to_numpy()
    send(as_csv(table))


def drawn(chart):
    return {row[0].text: row[2:] for row in chart.rows}


def test_a_pair_that_came_apart_is_marked_against_the_usual_graph(as_viewer, flour):
    page = as_viewer.get("/coupling/")
    assert drawn(page.context["usual_chart"]) == {"Cr – DON": ["Rise together", "300", "–"]}
    assert drawn(page.context["current_chart"])["Cr – DON"] == ["Could be chance", "60", "Lost"]


def test_an_earlier_date_shows_the_pair_still_coupled(as_viewer, flour):
    page = as_viewer.get("/coupling/?date=2024-12-05")
    assert drawn(page.context["current_chart"])["Cr – DON"] == ["Rise together", "60", "–"]


def test_neighbours_are_drawn_only_on_request(as_viewer, flour):
    assert len(drawn(as_viewer.get("/coupling/?edges=neighbour").context["current_chart"])) == 6


@pytest.mark.parametrize(
    "query", ["pair=DON-Cr", "view=matrix&pair=Cr-DON", "pair=Hg-iAs", "date=1990-01-01&pair=Pb-Cd"]
)
def test_every_view_is_a_valid_figure(as_viewer, flour, query):
    found = [go.Figure(figure) for figure in figures(as_viewer.get(f"/coupling/?{query}"))]
    assert len(found) == (3 if "1990" in query else 4)


def test_an_address_that_cannot_be_read_says_so(as_viewer, flour):
    assert "was not understood" in words(as_viewer.get("/coupling/?monitor=999&window=7&date=soon&pair=x"))
