"""One encoder and pooling's results, as the typed rows that the report's sentences rest on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from narrative_layers.evidence.peaks import beyond_null, peak, reads_whole_text
from narrative_layers.formats.contrast import Contrast, Measure
from narrative_layers.formats.corpus import FACTORS
from narrative_layers.formats.evidence import Evidence
from narrative_layers.formats.results import Results
from narrative_layers.formats.tables import records
from narrative_layers.report.verdict import Verdict, dominance, verdict


@dataclass(frozen=True)
class View:
    name: str
    pooling: str
    words: Mapping[str, str]  # what the study calls each factor
    evidence: Sequence[Evidence]
    controls: Mapping[str, Sequence[Evidence]]
    contrasts: Sequence[Contrast]

    @classmethod
    def of(cls, results: Results) -> Self:
        return cls(
            results.view_name(),
            results.view()["pooling"],
            {factor: results.word(factor) for factor in FACTORS},
            records(results.evidence, Evidence),
            {str(n): records(rows, Evidence) for n, rows in results.controls.groupby("control")},
            records(results.contrasts, Contrast),
        )

    def rows(self, factor: str, control: str | None = None) -> list[Evidence]:
        rows = self.controls.get(control, []) if control else self.evidence
        return [row for row in rows if row.factor == factor]

    def whole_text_rows(self, factor: str) -> list[Evidence]:
        return [row for row in self.rows(factor) if reads_whole_text(self.pooling, row.layer)]

    def compared(self, **wanted: Any) -> list[Contrast]:
        return [c for c in self.contrasts if all(getattr(c, k) == v for k, v in wanted.items())]

    def peak(self, factor: str, measure: Measure) -> Evidence | None:
        return peak(self.rows(factor), measure, self.pooling)

    def can_compare(self, factor: str, measure: Measure) -> bool:
        """Whether the design allows paired tests of this measure."""
        rows = self.compared(factor=factor, measure=measure)
        return any(row.p_adjusted is not None for row in rows)

    def strongest_layers(self, factor: str, measure: Measure) -> list[int]:
        """The peak, and every layer that was not shown to be weaker."""
        rows = self.compared(kind="layers", factor=factor, measure=measure)
        rows = [row for row in rows if row.clear and not row.stronger]
        if measure == "gdv":
            # A gap that shuffled labels show too is not this factor's doing.
            own = {row.layer: beyond_null(row) or 0 for row in self.rows(factor)}
            rows = [r for r in rows if own[r.layer] - own[r.against_layer] > r.margin]
        weaker = {row.layer for row in rows}
        return [row.layer or 0 for row in self.whole_text_rows(factor) if row.layer not in weaker]

    @property
    def verdict(self) -> Verdict:
        return verdict(self.whole_text_rows("author"))

    @property
    def headline(self) -> str:
        return f"{self.verdict} {dominance(self.whole_text_rows('author'))}".format(**self.words)
