"""Editions of the standards that an admin added to the shipped ones."""

from django.db import models
from django.utils import timezone


class Edition(models.Model):
    standard = models.CharField(max_length=40)
    in_force_from = models.DateField()
    source = models.CharField(max_length=200)
    limits = models.JSONField(help_text="The whole edition: a food, hazard, value, unit and source for each limit.")
    created_at = models.DateTimeField(default=timezone.now)
    applied_at = models.DateTimeField(null=True, blank=True, help_text="Null while it is only being previewed.")

    class Meta:
        ordering = ["in_force_from"]
        constraints = [
            models.UniqueConstraint(
                fields=["standard"], condition=models.Q(applied_at__isnull=False), name="edition_applied_once"
            )
        ]

    def __str__(self) -> str:
        return self.standard
