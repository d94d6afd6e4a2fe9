"""The foods that the limits distinguish."""

from foodrisk.domain.text import N_

UNLISTED = "unlisted"

FOODS: dict[str, str] = {
    "wheat_flour": N_("Wheat flour"),
    "wheat": N_("Wheat"),
    "maize": N_("Maize"),
    "maize_flour": N_("Maize flour"),
    "paddy": N_("Paddy"),
    "brown_rice": N_("Brown rice"),
    "rice": N_("Rice"),
    "barley": N_("Barley"),
    "cereal_flakes": N_("Cereal flakes"),
    "other_grain": N_("Other grain"),
    UNLISTED: N_("Unlisted food"),
}
