"""A row of evidence.csv, with every statistic for one factor at one layer, or of controls.csv, with
the same for a control. docs/methods.md explains each column."""

from dataclasses import dataclass

# These notes explain a cell that has to be empty in such a design, and are no weakness of a study.
NO_INTERACTION = "no interaction: most narratives have only one author"
NO_WITHIN = "no gdv_within: removing the works' means would remove their authors too"
NO_REPEATS = "no variance share for repeats: each cell has one text"
NO_STYLE_TO_SHARE = "no surface_share: this layer shows no style to share out"
# The report has its own sentence for this one.
NOT_SEPARABLE = "no surface_share: length and punctuation cannot be separated from the author"
EXPECTED_GAPS = (NO_INTERACTION, NO_WITHIN, NO_REPEATS, NO_STYLE_TO_SHARE, NOT_SEPARABLE)
ALPHA = 0.05  # a test finds an effect if its p is at most this
TOP_UNITS = 0.05  # the share of the units that top_units_share is about


def significant(p_value: float | None) -> bool:
    return p_value is not None and p_value <= ALPHA


@dataclass(slots=True, kw_only=True)
class Evidence:
    """The fields are the columns, in order. None means undefined, and `note` then says why."""

    layer: int | None = None
    factor: str
    gdv_null: float | None = None
    gdv_within: float | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    variance_share: float | None = None
    probe_accuracy: float | None = None
    chance: float | None = None
    gdv: float | None = None
    gdv_low: float | None = None
    gdv_high: float | None = None
    gdv_without_originals: float | None = None
    variance_interaction: float | None = None
    variance_repeats: float | None = None
    probe_low: float | None = None
    probe_high: float | None = None
    # From here to the note, the columns are about style, and so are in the author's rows alone.
    consistency: float | None = None
    consistency_p: float | None = None
    consistency_p_adjusted: float | None = None
    consistency_permutations: int | None = None
    p_smallest: float | None = None
    match_accuracy: float | None = None
    match_accuracy_low: float | None = None
    match_accuracy_high: float | None = None
    style_beats_content: float | None = None
    style_beats_content_low: float | None = None
    style_beats_content_high: float | None = None
    author_outweighs_work: float | None = None
    author_outweighs_work_low: float | None = None
    author_outweighs_work_high: float | None = None
    surface_share: float | None = None
    surface_share_low: float | None = None
    surface_share_high: float | None = None
    note: str = ""
    nested: bool = False
    constant: bool = False  # whether every text has the same vector
    texts: int | None = None
    gdv_tested: float | None = None
    texts_tested: int | None = None
    permutations: int | None = None
    probe_folds: int | None = None
    probe_splits: int | None = None
    probe_simplified: bool | None = None
    top_units_share: float | None = None
    top_units_rotated: float | None = None
    top_units_p: float | None = None
    top_units_p_adjusted: float | None = None
    unit_overlap: float | None = None
    unit_overlap_rotated: float | None = None
    unit_overlap_p: float | None = None
    unit_overlap_p_adjusted: float | None = None

    def add_note(self, note: str) -> None:
        if note not in self.note:
            self.note = f"{self.note}; {note}" if self.note else note
