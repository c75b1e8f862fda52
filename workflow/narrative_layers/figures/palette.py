"""Colours shared by the figures and the report."""

# Paul Tol's "muted" scheme, made for colour-blind readers, and black. Shapes differ as well.
COLOURS = (
    *("#332288", "#CC6677", "#117733", "#DDCC77", "#88CCEE"),
    *("#882255", "#44AA99", "#999933", "#AA4499", "#000000"),
)
FACTOR_COLOURS = {"narrative": "#0072B2", "author": "#D55E00"}


def colour_and_shape(index: int) -> tuple[str, int]:
    """A different pair for each of the first hundred classes."""
    return COLOURS[index % 10], (index + 3 * (index // 10)) % 10
