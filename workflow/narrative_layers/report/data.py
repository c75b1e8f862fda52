"""The numbers and texts that the page's scripts draw from. page/study.js reads them."""

from typing import Any

from narrative_layers.catalogue import PROJECTIONS
from narrative_layers.figures.palette import authors_of_works, class_styles
from narrative_layers.formats.corpus import FACTORS
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import plain_rows, select, square


def _classes(results: Results, factor: str) -> dict[str, Any]:
    texts, as_works = results.texts, factor == "narrative" and results.nested
    styles, authors = class_styles(texts, factor, as_works=as_works), list(texts["author"].unique())
    number = {label: i for i, label in enumerate(styles)}
    return {
        "word": results.word(factor),
        "ofText": [number[label] for label in texts[factor]],
        "labels": list(styles),
        "names": [results.title(factor, label) or "none" for label in styles],
        "styles": list(styles.values()),
        "authorOf": as_works and [*map(authors.index, authors_of_works(texts).values())],
    }


def _confusion(results: Results) -> dict[str, Any] | None:
    """None if the design allows no probe."""
    if (rows := select(results.confusion, factor="author", best=1)).empty:
        return None
    number = {label: i for i, label in enumerate(results.texts["author"].unique())}
    given = select(results.predictions, factor="author").set_index("id")["predicted"].map(number)
    shares = square(rows)
    return {
        "layer": int(rows["layer"].iloc[0]),
        "classes": [number[label] for label in shares.index],
        "shares": shares.to_numpy().tolist(),
        "givenTo": given.reindex(results.texts["id"], fill_value=-1).tolist(),
    }


def page_data(results: Results, views: list[Results], originals: dict[str, str]) -> dict[str, Any]:
    classes = {f: _classes(results, f) for f in (*FACTORS, *["group"] * bool(results.group_names))}
    return {
        "confidence": results.confidence,
        **{f"{key}s": results.texts[key].tolist() for key in ("id", "text", "repeat", "original")},
        "classes": classes,
        "excerpts": [originals.get(label) for label in classes["narrative"]["labels"]],
        "spaces": {projection.name: projection.label for projection in PROJECTIONS},
        "views": [
            {
                "name": own.view_name(),
                "group": own.group,
                **own.view(),
                "layers": own.gdv["layer"].nunique(),
                "gdv": plain_rows(own.gdv[["layer", "space", "factor", "gdv"]]),
                "confusion": _confusion(own),
            }
            for own in views
        ],
    }
