import json

from foodrisk.management.detect import main
from tests.support import flour_table


def run(tmp_path, capsys, table, *options):
    table.to_csv(tmp_path / "flour.csv", index=False)
    status = main([str(tmp_path / "flour.csv"), *options])
    return status, capsys.readouterr()


def test_detect_prints_daily_scores_an_exceedance_and_a_warning_within_the_limit(tmp_path, capsys):
    table = flour_table(600, seed=3, shift=range(540, 560))
    table.loc[450, "Pb (mg/kg)"] = 0.21
    status, printed = run(tmp_path, capsys, table, "--train-until", "2025-02-28")
    result = json.loads(printed.out)
    assert (status, result["trained_until"]) == (0, "2025-02-28")
    assert [score["date"] for score in result["scores"]] == table["date"].tolist()
    [exceedance] = [alert for alert in result["alerts"] if alert["kind"] == "exceedance"]
    assert (exceedance["start"], exceedance["hazards"]) == (table["date"][450], ["Pb"])
    assert "Cd" in [a["hazards"][0] for a in result["alerts"] if table["date"][540] <= a["start"] <= table["date"][550]]
    assert "Training" in printed.err


def test_too_little_history_says_how_much_is_needed(tmp_path, capsys):
    status, printed = run(tmp_path, capsys, flour_table(30))
    assert (status, printed.out) == (1, "")
    assert "needs" in printed.err
    assert "has 30" in printed.err
