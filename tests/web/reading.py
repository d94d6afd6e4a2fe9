"""Small inputs for page tests, and reading what a page says."""

import html
import json
import re

HEADER = "sample_id,date,food,region,stage,producer,Pb (mg/kg),Cd (mg/kg)\n"
# Flour's limits are 0.2 for Pb and 0.1 for Cd.
SURVEY = HEADER + (
    "A1,2024-01-10,wheat flour,North,retail,Mill A,0.05,0.02\n"
    "A2,2024-01-20,wheat flour,North,retail,Mill A,0.30,0.02\n"
    "A3,2024-02-05,wheat flour,South,storage,Mill B,0.18,ND\n"
    "A4,2024-02-15,wheat flour,North,retail,Mill A,0.50,0.15\n"
    "A5,2024-03-01,noodles,South,retail,Mill B,0.90,0.01\n"
)


def words(response):
    """The text of a page's main part, with single spaces."""
    main = "<main" + response.text.partition("<main")[2]
    main = re.sub(r"<script.*?</script>", "", main, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", main)).split())


def figures(response):
    """The Plotly figures that a page embeds."""
    return [json.loads(text) for text in re.findall(r'<script type="application/json">(.*?)</script>', response.text)]


def links(response):
    return [
        html.unescape(address) for address in re.findall(r'<a [^>]*href="([^"]*)"', response.text.partition("<main")[2])
    ]
