"""What the report's templates say of a view, as plain text."""

import re

from markupsafe import Markup

from narrative_layers.figures.charts import PANELS
from narrative_layers.report.templates import prose


def _html(template, view, **more):
    return prose(template, view=view, **view.words, **more)


def paragraphs(template, view, **more):
    found = re.findall("<p>(.*?)</p>", _html(template, view, **more))
    return [Markup(each).striptags() for each in found]


def answers(view):
    return dict(re.findall(r"(.*?\?) (.*)", "\n".join(paragraphs("questions.html", view))))


def ablations(view):
    return dict(each.split(": ", 1) for each in paragraphs("view/ablations.html", view))


def localisation(view):
    return paragraphs("view/localisation.html", view)


def finding(view, measure, factor="author"):
    return Markup(_html("finding.html", view, measure=measure, factor=factor)).striptags()


def findings(view):
    return " ".join(finding(view, *panel) for panel in PANELS)
