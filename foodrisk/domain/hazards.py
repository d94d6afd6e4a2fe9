"""The hazards that Foodrisk judges."""

from dataclasses import dataclass

from foodrisk.domain.text import N_
from foodrisk.domain.units import MG_KG, UG_KG


@dataclass(frozen=True)
class Hazard:
    code: str
    name: str
    unit: str
    family: str


HAZARDS: dict[str, Hazard] = {
    hazard.code: hazard
    for hazard in (
        Hazard("Hg", N_("Total mercury"), MG_KG, "metal"),
        Hazard("As", N_("Total arsenic"), MG_KG, "metal"),
        Hazard("Pb", N_("Lead"), MG_KG, "metal"),
        Hazard("Cd", N_("Cadmium"), MG_KG, "metal"),
        Hazard("Cr", N_("Chromium"), MG_KG, "metal"),
        Hazard("ZEN", N_("Zearalenone"), UG_KG, "mycotoxin"),
        Hazard("DON", N_("Deoxynivalenol"), UG_KG, "mycotoxin"),
        Hazard("OTA", N_("Ochratoxin A"), UG_KG, "mycotoxin"),
        Hazard("AFB1", N_("Aflatoxin B1"), UG_KG, "mycotoxin"),
        Hazard("BaP", N_("Benzo[a]pyrene"), UG_KG, "other"),
        Hazard("iAs", N_("Inorganic arsenic"), MG_KG, "metal"),
    )
}

PANEL: tuple[str, ...] = tuple(code for code in HAZARDS if code != "iAs")

OTHER_ARSENIC = {"As": "iAs", "iAs": "As"}
