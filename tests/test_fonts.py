import io
import warnings

import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure

from narrative_layers.figures.fonts import NO_FONT, fonts_for
from narrative_layers.figures.style import Style, render


def warnings_of_drawing(label):
    def draw(results, style):
        page = Figure(figsize=(2, 2))
        page.subplots().set(title=label, yticks=[0], yticklabels=[label])
        return page

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        render(draw, None, Style(dpi=50, width=3)).savefig(io.BytesIO())
    return [str(warning.message) for warning in caught]


@pytest.mark.parametrize("label", ["鲁迅", "प्रेमचंद"])
def test_an_installed_font_draws_what_ours_lacks(label):
    if warnings_of_drawing(label) == [NO_FONT]:
        pytest.skip("needs the fonts that .ci/run installs")
    assert warnings_of_drawing(label) == []
    fallback = fonts_for(label, "serif")[1]
    found = font_manager.findfont(font_manager.FontProperties(family=[fallback]))
    assert all(font_manager.get_font(found).get_char_index(ord(c)) for c in label)


def test_one_message_replaces_a_warning_for_each_character():
    assert warnings_of_drawing("\U00016800\U00016801\U00014400\U00018800") == [NO_FONT]
