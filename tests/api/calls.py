"""Calling the API in tests."""

import csv
import io

from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from foodrisk.actions.keys import create_key

FILE = """\
sample_id,date,food,region,producer,Cd (mg/kg),Pb (mg/kg)
A,2024-03-01,wheat flour,Henan,Mill 1,0.135,0.01
B,2024-03-02,wheat flour,Hebei,Mill 1,0.01,0.3
C,2024-03-03,rice,Henan,Mill 2,0.135,<0.5
D,2024-04-04,rice,Henan,Mill 2,0.01,
"""


def client_with(scope="write", **limits):
    client = APIClient()
    client.key, client.secret = create_key(actor=None, name="tests", scope=scope, **limits)
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {client.secret}")
    return client


def get(client, path, **params):
    response = client.get(f"/api/v1/{path}", params or None)
    assert response.status_code == 200, response.content
    return response.json()


def rows(client, path, **params):
    page = get(client, path, **params)
    found = page["results"]
    while page["next"]:
        page = client.get(page["next"]).json()
        found += page["results"]
    return found


def post(client, path, body, **headers):
    """`body` is data, or JSON text to be sent as it is."""
    how = {"content_type": "application/json"} if isinstance(body, str) else {"format": "json"}
    return client.post(f"/api/v1/{path}", body, headers=headers, **how)


def post_file(client, content=FILE, headers=None, **fields):
    file = SimpleUploadedFile("f.csv", content if isinstance(content, bytes) else content.encode())
    return client.post("/api/v1/uploads/", {"file": file, "dataset": "d", **fields}, headers=headers)


def download(client, path, **params):
    response = client.get(f"/api/v1/{path}", params)
    assert response.status_code == 200, response.content
    return b"".join(response.streaming_content)


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def error(response):
    """The status, the code and the fields named, of an answer that must have the one shape of errors."""
    assert response["Content-Type"] == "application/json"
    [body] = response.json().values()
    assert set(response.json()) == {"error"} and set(body) == {"code", "message", "fields"} and body["message"]
    return (response.status_code, body["code"], *(field["field"] for field in body["fields"]))
