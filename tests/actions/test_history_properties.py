"""Whatever was sent and withdrawn, the result is as if the withdrawn files had never been sent."""

from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.django import TestCase

from foodrisk.actions.uploads import withdraw_upload
from foodrisk.models import Alert, Reading, Sample
from tests.support import run_jobs, send

RESULT = st.sampled_from(["", "0.05", "0.5", "<0.3"])
ROW = st.tuples(st.sampled_from(["", "Henan", "Hebei"]), RESULT.filter(bool), RESULT)
FILE = st.tuples(st.dictionaries(st.sampled_from("AB"), ROW, min_size=1), st.booleans())


def text(number, rows):
    lines = [f"{code},2024-03-01,wheat,{','.join(row)},file {number}" for code, row in rows.items()]
    return "\n".join(["sample_id,date,food,region,Cd (mg/kg),Pb (mg/kg),remarks", *lines])


def outcome(dataset):
    readings = Reading.objects.standing().filter(sample__dataset__slug=dataset)
    return (
        sorted(
            Sample.objects.standing().filter(dataset__slug=dataset).values_list("code", "region", "verdict", "judged")
        ),
        sorted(readings.values_list("sample__code", "hazard", "qualifier", "value", "state")),
        sorted(Alert.objects.filter(dataset__slug=dataset, status="open").values_list("sample__code", "hazard_mask")),
    )


class Withdrawals(TestCase):
    @settings(max_examples=12, derandomize=True, deadline=None)
    @given(st.lists(FILE, min_size=2, max_size=4))
    def test_leave_no_trace_in_the_standing_records(self, files):
        uploads = [send(text(number, rows), "all") for number, (rows, _) in enumerate(files)]
        for number, (rows, wrong) in enumerate(files):
            if wrong:
                withdraw_upload(actor=None, upload=uploads[number], reason="Wrong file")
                run_jobs()
            else:
                send(text(number, rows), "right")
        assert outcome("all") == outcome("right")
