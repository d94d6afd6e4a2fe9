"""The building blocks of a page."""

from datetime import date, datetime
from decimal import Decimal
from html import escape
from typing import Any
from urllib.parse import urlencode

from django import template
from django.forms import BaseForm, BoundField
from django.template import Context
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from foodrisk.charts import formats
from foodrisk.charts.theme import Chart, Link
from foodrisk.queries.rates import Rate

register = template.Library()
for _format in (formats.number, formats.figure, formats.percent, formats.of_limit):
    register.filter(_format)

NOTE_ICONS = {"success": "check-circle-fill", "warning": "exclamation-triangle-fill", "error": "x-octagon-fill"}
WIDGET_CLASSES = {
    "select": "form-select",
    "selectmultiple": "form-select",
    "nullbooleanselect": "form-select",
    "checkbox": "form-check-input",
    "radioselect": "",
    "checkboxselectmultiple": "",
}


@register.filter
def day(value: date | None) -> str:
    if isinstance(value, datetime):
        value = timezone.localdate(value)
    return value.isoformat() if value else formats.MISSING


@register.filter
def moment(value: datetime | None) -> str:
    return f"{timezone.localtime(value):%Y-%m-%d %H:%M}" if value else formats.MISSING


@register.simple_tag
def icon(name: str) -> SafeString:
    sprite = static("vendor/bootstrap-icons/icons.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name)


@register.simple_tag(takes_context=True)
def side_link(context: Context, address: str, symbol: str, label: str) -> SafeString:
    path = context["request"].path
    current = (
        mark_safe(' aria-current="page"') if path == address or (address != "/" and path.startswith(address)) else ""
    )
    return format_html('<a class="side-link" href="{}"{}>{}{}</a>', address, current, icon(symbol), label)


@register.simple_tag
def crumb(address: str, label: str) -> SafeString:
    return format_html('<a class="crumb" href="{}">{} {}</a>', address, icon("arrow-left"), label)


@register.simple_block_tag
def note(content: str, tone: str = "info") -> SafeString:
    """A boxed remark. Its tone is info, success, warning, error or simulated."""
    role = "alert" if tone == "error" else "status"
    symbol = icon(NOTE_ICONS.get(tone, "info-circle"))
    return format_html('<div class="note {}" role="{}">{}<div>{}</div></div>', tone, role, symbol, content)


@register.simple_block_tag
def empty_state(content: str, title: str, symbol: str = "inbox") -> SafeString:
    """Stands in for missing content. What it encloses says what to do next."""
    return format_html('<div class="empty">{}<strong>{}</strong>{}</div>', icon(symbol), title, content)


@register.simple_block_tag
def table(content: str, label: str, box: str = "table-responsive", name: str = "") -> SafeString:
    """A table that scrolls when it must, by keyboard too. With box="scroll-box" its height is bounded as well."""
    identity = format_html(' id="{}"', name) if name else ""
    frame = (
        '<div class="{}" tabindex="0" role="group" aria-label="{}"><table class="table table-hover"{}>{}</table></div>'
    )
    return format_html(frame, box, label, identity, content)


@register.simple_tag
def stat(label: str, value: str, note: str = "", href: str = "", tone: str = "") -> SafeString:
    parts = '<span class="stat-label">{}</span><span class="stat-value">{}</span><span class="stat-note">{}</span>'
    inside = format_html(parts, label, value, note)
    if href:
        return format_html('<a class="stat {}" href="{}">{}</a>', tone, href, inside)
    return format_html('<div class="stat {}">{}</div>', tone, inside)


@register.simple_tag
def gauge(ratio: float | Decimal | None) -> str:
    """A value as a share of its limit, in figures and as a bar."""
    if ratio is None:
        return formats.MISSING
    bar = '{} <span class="gauge{}"><i style="width: {}%"></i></span>'
    return format_html(bar, formats.of_limit(ratio), " over" if ratio > 1 else "", round(100 * min(ratio, 1)))


@register.filter
def interval(rate: Rate) -> str:
    return " – ".join(map(formats.percent, rate.interval)) if rate.interval else formats.MISSING


@register.simple_tag
def interval_bar(rate: Rate, scale: float) -> str:
    """A rate as a dot on its interval, where the cell's whole width stands for `scale`."""
    if rate.value is None or rate.interval is None:
        return ""
    low, high, value = (100 * share / scale for share in (*rate.interval, rate.value))
    bar = '<span class="interval"><i style="left: {}%; width: {}%"></i><b style="left: {}%"></b></span>'
    return format_html(bar, f"{low:.1f}", f"{high - low:.1f}", f"{value:.1f}")


@register.inclusion_tag("parts/progress.html")
def progress(share: float, label: str) -> dict[str, Any]:
    return {"percent": round(100 * share), "label": label}


@register.inclusion_tag("parts/field.html")
def field(bound: BoundField, help: bool = True) -> dict[str, Any]:
    widget = bound.as_widget(attrs={"class": WIDGET_CLASSES.get(bound.widget_type, "form-control")})
    if bound.field.show_hidden_initial:
        widget += bound.as_hidden(only_initial=True)
    return {"field": bound, "widget": widget, "help": help}


@register.inclusion_tag("parts/fields.html")
def fields(form: BaseForm) -> dict[str, Any]:
    return {"form": form}


@register.inclusion_tag("parts/filters.html", takes_context=True)
def filters(context: Context, form: BaseForm, names: str = "") -> dict[str, Any]:
    """A bar of a form's fields, or of those `names`; any other that the address sets is shown as a removable chip.

    Applying the bar keeps the address's other parameters, and returns to the first page.
    """
    request, shown = context["request"], names.split() or list(form.fields)
    kept = [(name, value) for name, value in request.GET.items() if name not in shown and name != "page"]
    chips = [
        {
            "field": form[name],
            "value": value,
            "without": urlencode([i for i in request.GET.items() if i[0] not in (name, "page")]),
        }
        for name, value in kept
        if name in form.fields and value
    ]
    active = any(request.GET.get(name) for name in form.fields)
    return {
        "fields": [form[name] for name in shown],
        "kept": kept,
        "chips": chips,
        "active": active,
        "path": request.path,
    }


@register.simple_tag(takes_context=True)
def sort_header(context: Context, key: str, label: str, style: str = "") -> SafeString:
    """A column heading that sorts by `key`, or the other way round if the page's `sort` is that already."""
    current, query = context["sort"], context["request"].GET.copy()
    query.pop("page", None)
    if current.lstrip("-") != key.lstrip("-"):
        query["sort"] = key
        return format_html('<th scope="col" class="{}"><a href="?{}">{}</a></th>', style, query.urlencode(), label)
    falling = current.startswith("-")
    query["sort"] = current[1:] if falling else f"-{current}"
    order, symbol = ("descending", "arrow-down") if falling else ("ascending", "arrow-up")
    heading = '<th scope="col" class="{}" aria-sort="{}"><a href="?{}">{} {}</a></th>'
    return format_html(heading, style, order, query.urlencode(), label, icon(symbol))


@register.inclusion_tag("parts/chart.html")
def chart(shown: Chart) -> dict[str, Any]:
    # Joined here: a template loop over a few thousand cells would take longer than the rest of the page.
    rows = "".join(
        f'<tr><th scope="row">{_cell(first)}</th>{"".join(f"<td>{_cell(cell)}</td>" for cell in others)}</tr>'
        for first, *others in shown.rows
    )
    return {"chart": shown, "rows": mark_safe(rows)}


def _cell(cell: str | Link) -> str:
    return f'<a href="{escape(cell.address)}">{escape(cell.text)}</a>' if isinstance(cell, Link) else escape(cell)
