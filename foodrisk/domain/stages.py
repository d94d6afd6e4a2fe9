"""Where in the supply chain a sample was taken."""

from foodrisk.domain.text import N_

STAGES: dict[str, str] = {
    "production": N_("Production"),
    "transport": N_("Transport"),
    "storage": N_("Storage"),
    "retail": N_("Retail"),
    "catering": N_("Catering"),
}
