"""One encoder, pooling and group's results, as typed rows for the report's sentences."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

from narrative_layers.evidence.peaks import layers_that_count, peak
from narrative_layers.formats.contrast import Contrast, Measure
from narrative_layers.formats.evidence import Evidence
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import records
from narrative_layers.report import verdict as rules
from narrative_layers.report.wording import layers_named


@dataclass(frozen=True)
class View:
    name: str
    encoder: str
    pooling: str
    words: Mapping[str, str]  # what the study calls each factor
    evidence: Sequence[Evidence]
    controls: Mapping[str, Sequence[Evidence]]
    contrasts: Sequence[Contrast]
    group: str = ""
    within: str | None = None  # the label, such as genre, within which authors are compared
    _: KW_ONLY
    narratives: int  # how many there are
    confidence: float  # of the intervals

    @classmethod
    def of(cls, results: Results) -> Self:
        return cls(
            name=results.view_name(),
            **results.view(),
            words=results.factor_words,
            evidence=records(results.evidence, Evidence),
            controls={
                str(name): records(rows, Evidence)
                for name, rows in results.controls.groupby("control")
            },
            contrasts=records(results.contrasts, Contrast),
            group=results.group or "",
            within=results.names["within"],
            narratives=results.texts_in_group["narrative"].nunique(),
            confidence=results.names["confidence"],
        )

    def rows(self, factor: str, control: str | None = None) -> list[Evidence]:
        rows = self.controls.get(control, []) if control else self.evidence
        return [row for row in rows if row.factor == factor]

    def counted_rows(self, factor: str, control: str | None = None) -> list[Evidence]:
        """The rows of the layers that count: not constant, and seeing more than one token."""
        return layers_that_count(self.rows(factor, control), self.pooling)

    def is_counted(self, layer: int | None) -> bool:
        """Whether this layer has a part in the answer."""
        return any(row.layer == layer for row in self.counted_rows("author"))

    def compared(self, **wanted: Any) -> list[Contrast]:
        """The rows of contrasts.csv that have these values."""
        return [c for c in self.contrasts if all(getattr(c, k) == v for k, v in wanted.items())]

    def peak(self, factor: str, measure: Measure, control: str | None = None) -> Evidence | None:
        return peak(self.rows(factor, control), measure, self.pooling)

    @property
    def has_layers(self) -> bool:
        return len(self.rows("author")) > 1

    def at(self, rows: Iterable[Evidence | Contrast]) -> str:
        """Such as " at layers 1-3". It is empty where the vectors have no layers."""
        return f" at {layers_named(int(row.layer or 0) for row in rows)}" if self.has_layers else ""

    def at_best(self, rows: Iterable[Evidence], column: str) -> str:
        """Such as " at layer 3, the best". It names every layer that ties for that."""
        rows = [row for row in rows if self.is_counted(row.layer)]
        top = max(getattr(row, column) or 0 for row in rows)
        best = [row for row in rows if getattr(row, column) == top]
        return self.at(best) + (", the best" if best != rows else "")

    def _is_shown(self, contrast: Contrast) -> bool:
        ablation = contrast.against if contrast.kind == "control" else None
        ours = self.rows(contrast.factor)[contrast.layer or 0]
        theirs = self.rows(contrast.factor, ablation)[contrast.against_layer or 0]
        leader, other = (ours, theirs) if contrast.stronger else (theirs, ours)
        return self.is_counted(contrast.layer) and rules.is_clear_lead(contrast, leader, other)

    def shown(self, **wanted: Any) -> list[Contrast]:
        """Those differences from the peak, or from an ablation, that may be stated."""
        return list(filter(self._is_shown, self.compared(**wanted)))

    def found(self, factor: str, control: str | None = None) -> list[Evidence]:
        """The layers at which a test finds the factor."""
        return list(filter(rules.finds_factor, self.counted_rows(factor, control)))

    def localised(self, factor: str) -> list[Evidence]:
        # Where no test finds the factor, its top units reflect only the quirks of single texts.
        return list(filter(rules.is_localised, self.found(factor)))

    @property
    def verdict(self) -> rules.Verdict:
        return rules.verdict(self.counted_rows("author"))

    @property
    def dominant(self) -> list[str | None]:
        """The factor that dominates, if any, at each layer that counts."""
        return rules.dominant(self.counted_rows("author"), self.narratives, self.confidence)

    def dominated_by(self, factor: str) -> list[Evidence]:
        rows = zip(self.counted_rows("author"), self.dominant, strict=True)
        return [row for row, winner in rows if winner == factor]

    @property
    def headline(self) -> str:
        # With `within`, authors are compared inside one genre, so genre cannot be the reason.
        reasons = "subject or a series" if self.within else "subject, genre or a series"
        answer = f"{self.verdict} {rules.dominance(self.dominant)}"
        return answer.format(reasons=reasons, **self.words)
