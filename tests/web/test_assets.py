import gzip
import hashlib
from pathlib import Path

from django.contrib.staticfiles import finders
from django.templatetags.static import static

PLOTLY = "plotly/plotly.min.js"


def test_a_static_file_is_compressed_and_cached_under_an_address_made_from_its_content(client):
    content, address = Path(finders.find(PLOTLY)).read_bytes(), static(PLOTLY)
    assert address.endswith(hashlib.sha256(content).hexdigest()[:12])
    response = client.get(address, headers={"Accept-Encoding": "gzip, deflate"})
    assert gzip.decompress(response.content) == content
    assert int(response["Content-Length"]) == len(response.content) < len(content) / 2
    assert (response["Content-Encoding"], response["Vary"]) == ("gzip", "Accept-Encoding")
    assert "javascript" in response["Content-Type"]
    assert "immutable" in response["Cache-Control"]
    assert client.get(address, headers={"If-Modified-Since": response["Last-Modified"]}).status_code == 304


def test_a_plain_request_gets_the_plain_file_and_no_lasting_cache(db, client):
    response = client.get("/static/foodrisk/app.js")
    assert response.getvalue() == Path(finders.find("foodrisk/app.js")).read_bytes()
    assert "immutable" not in response["Cache-Control"]
