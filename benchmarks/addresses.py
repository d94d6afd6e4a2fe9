"""The addresses that are timed. Each request draws other filter values, so that no cache can answer for it."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from urllib.parse import quote

from foodrisk.domain.hazards import PANEL
from tests.server import Server

PAGES = [
    "/",
    "/?region={region}&date_from={day}",
    "/samples/",
    "/samples/?hazard={hazard}&verdict=fail&date_to={day}",
    "/samples/?q={code}",
    "/samples/?upload={upload}",
    "/samples/{sample}/",
    "/producers/",
    "/alerts/",
    "/alerts/?hazard={hazard}&backfilled=true&date_to={day}",
    "/alerts/{alert}/",
    "/coupling/?date={day}",
    "/monitors/",
    "/monitors/{monitor}/",
    "/reports/",
    "/uploads/",
    "/limits/",
]
API_CALLS = [
    "samples/",
    "samples/?region={region}&date_from={day}",
    "readings/",
    "readings/?hazard={hazard}&verdict=fail",
    "readings/?state=superseded",
    "readings/?upload={upload}",
    "readings/?date_from={day}",
    "readings/?producer={producer}&date_from={day}",
    "readings/?region={region}&stage=retail&date_from={day}",
    "summary/",
    "summary/?hazard={hazard}&date_from={day}",
    "alerts/?hazard={hazard}",
    "scores/?monitor={monitor}&date_from={day}",
    "coupling/?monitor={monitor}&date={day}",
]
EXPORTS = ["/api/v1/readings/?format=csv", "/samples/?export=csv"]


@dataclass(frozen=True)
class Choices:
    samples: list[dict]
    alerts: list[int]
    monitors: list[int]
    uploads: list[int]
    rng: random.Random

    @classmethod
    def of(cls, server: Server, dataset: str, seed: int) -> "Choices":
        samples, alerts, monitors, uploads = (
            server.get(f"{name}/", dataset=dataset)["results"] for name in ("samples", "alerts", "monitors", "uploads")
        )
        alerts = alerts[:20] + server.get("alerts/", dataset=dataset, legal="false")["results"][:20]
        ids = ([row["id"] for row in rows] for rows in (alerts, monitors, uploads))
        return cls(samples, *ids, rng=random.Random(seed))

    def fill(self, address: str) -> str:
        sample = self.rng.choice(self.samples)
        return address.format(
            sample=sample["id"],
            code=sample["sample_id"],
            region=quote(sample["region"]),
            producer=quote(sample["producer"]),
            hazard=self.rng.choice(PANEL),
            day=date.today() - timedelta(days=self.rng.randrange(3000)),
            alert=self.rng.choice(self.alerts),
            monitor=self.rng.choice(self.monitors),
            upload=self.rng.choice(self.uploads),
        )
