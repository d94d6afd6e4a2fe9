"""The peer of `load`: django-import-export with every bulk option on, into the same table of readings.

It is given rows that are already parsed and judged, which only favours it.
"""

import os
import sys

import django
import tablib
from django.apps import apps


def main(count: int) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "foodrisk.settings"
    django.setup()
    from import_export import fields, resources  # It reads Django's settings as it is imported.

    reading = apps.get_model("foodrisk", "Reading")
    columns = ["row", "column", "reported", "hazard", "qualifier", "value", "limit", "standard", "verdict"]

    class Readings(resources.ModelResource):
        sample_id = fields.Field("sample_id")
        upload_id = fields.Field("upload_id")

        class Meta:
            model = reading
            fields = ["sample_id", "upload_id", *columns]
            import_id_fields: list[str] = []
            use_bulk = skip_diff = force_init_instance = True
            batch_size = 5000

    headers = Readings.Meta.fields
    rows = tablib.Dataset(*reading.objects.values_list(*headers)[:count], headers=headers)
    Readings().import_data(rows, raise_errors=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
