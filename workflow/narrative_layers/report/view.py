"""One encoder, pooling and group's results, as typed rows for the report's sentences."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

from narrative_layers.evidence.peaks import gdv_beyond_shuffled, layers_that_count, peak
from narrative_layers.formats.contrast import Contrast, Measure
from narrative_layers.formats.evidence import Evidence
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import records
from narrative_layers.report.verdict import Verdict, dominance, dominant, verdict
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
        return f" at {layers_named(row.layer or 0 for row in rows)}" if self.has_layers else ""

    def at_best(self, row: Evidence) -> str:
        has_several = len(self.counted_rows("author")) > 1
        return self.at([row]) + (", the best" if has_several else "")

    def is_shown(self, contrast: Contrast) -> bool:
        """Whether a difference from another layer, or from an ablation, may be stated."""
        if not (contrast.clear and self.is_counted(contrast.layer)):
            return False
        if contrast.measure != "gdv":
            return True
        # Even shuffled labels give a lower GDV in some vectors, so it must hold without theirs.
        ablation = contrast.against if contrast.kind == "control" else None
        ours = self.rows(contrast.factor)[contrast.layer or 0]
        theirs = self.rows(contrast.factor, ablation)[contrast.against_layer or 0]
        gap = (gdv_beyond_shuffled(ours) or 0) - (gdv_beyond_shuffled(theirs) or 0)
        return (-gap if contrast.stronger else gap) > contrast.margin

    def weaker_layers(self, factor: str, measure: Measure) -> list[Contrast]:
        """Those that were shown to be weaker than the peak."""
        rows = self.compared(kind="layers", factor=factor, measure=measure)
        return [row for row in rows if not row.stronger and self.is_shown(row)]

    @property
    def verdict(self) -> Verdict:
        return verdict(self.counted_rows("author"))

    @property
    def dominant(self) -> list[str | None]:
        """The factor that dominates, if any, at each layer that counts."""
        return dominant(self.counted_rows("author"), self.narratives, self.confidence)

    @property
    def headline(self) -> str:
        # With `within`, authors are compared inside one genre, so genre cannot be the reason.
        reasons = "subject or a series" if self.within else "subject, genre or a series"
        answer = f"{self.verdict} {dominance(self.dominant)}"
        return answer.format(reasons=reasons, **self.words)
