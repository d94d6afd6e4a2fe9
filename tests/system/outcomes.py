"""A small file with known answers, and what a deployment has made of it."""

from tests.support import as_csv, flour_table

FAILING = (10, 70, 130, 250)


def survey(rows=slice(300)):
    """300 days of flour. Four samples exceed DON's limit, and Cd is high but legal for 15 days."""
    table = flour_table(300, seed=3, shift=range(265, 280))
    table.loc[list(FAILING), "DON (ug/kg)"] = 1200
    return as_csv(table[rows])


def records(deployment, dataset):
    """Every stored sample, reading and exceedance, whatever its state, so that a doubled one shows."""
    samples = f"foodrisk_sample s JOIN foodrisk_dataset d ON d.id = s.dataset_id AND d.slug = '{dataset}'"
    return {
        "samples": deployment.query(f"SELECT code, s.verdict FROM {samples} ORDER BY 1"),
        "readings": deployment.query(
            f"SELECT code, COUNT(*) FROM {samples} JOIN foodrisk_reading r ON r.sample_id = s.id "
            "WHERE state <> 'repeat' GROUP BY 1 ORDER BY 1"
        ),
        "exceedances": deployment.query(
            f"SELECT code, a.status FROM {samples} JOIN foodrisk_alert a ON a.sample_id = s.id ORDER BY 1"
        ),
    }


def records_of_first(count):
    """What `records` must be, once the survey's first rows are in."""
    codes = {row: f"S{row:05}" for row in range(count)}
    return {
        "samples": [(code, "fail" if row in FAILING else "pass") for row, code in codes.items()],
        "readings": [(code, 4) for code in codes.values()],
        "exceedances": [(codes[row], "open") for row in FAILING if row < count],
    }


def findings(deployment, dataset):
    """The number of models, each day's score, and the statistical alerts."""
    of_dataset = (
        "WHERE monitor_id IN (SELECT m.id FROM foodrisk_monitor m "
        f"JOIN foodrisk_dataset d ON d.id = m.dataset_id WHERE slug = '{dataset}')"
    )
    scores = deployment.query(f"SELECT date, value FROM foodrisk_score {of_dataset} ORDER BY 1")
    alerts = deployment.query(f'SELECT start, "end", kind, hazard_mask, status FROM foodrisk_alert {of_dataset}')
    return {
        "models": deployment.query(f"SELECT COUNT(*) FROM foodrisk_trainedmodel {of_dataset}")[0][0],
        "scores": [(str(day), value) for day, value in scores],
        "alerts": sorted(tuple(map(str, alert)) for alert in alerts),
    }
