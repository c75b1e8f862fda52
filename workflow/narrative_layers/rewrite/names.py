"""Whether a text names the author whom it imitates, which would give its label away."""

import re
import unicodedata

# Authors' surnames, and last words of styles, that a story may use as plain words or places.
# A name that is missing here only makes some good replies be rejected.
_EVERYDAY = """
    Abbey Amber American Angel Archer Austin Bacon Baker Ball Banks Barker Bell Berlin Berry Best
    Bible Bird Bishop Black Block Blue Bond Bright British Brook Brooks Brown Burns Bush Butcher
    Butler Camp Carpenter Carter Carver Castle Chandler Chase Child Chinese Church Cook Cooper
    Crane Cross Dale Day Dean Drake Dutch East English Field Fields Fisher Flint Flower Ford Forest
    Foster Fox France French Frost Fry Gale Gay German Glass Gold Good Gothic Graves Gray Greek
    Green Grey Grove Hall Hardy Hare Hart Hill Holland Hood Hope House Hunt Hunter Irish Italian
    Jordan Key King Knight Lake Lamb Lane Latin Law Light Little London Long Lord Love Man Marsh
    Mason May Miller Mills Moon Moor More Morning Noble North Page Paris Park Penny Pope Porter
    Potter Pound Powers Price Priest Prince Rain Read Reed Rice Rich River Rivers Rose Russian Sand
    Sands Sharp Shepherd Short Small Snow Spanish Spark Sparks Spring Steel Stone Storm Stout
    Strand Street Strong Summer Swift Times Tower Twain Vale Victorian Wain Walker Wall Ward
    Washington Waters Weir Wells West White Wild Winter Wise Wolf Wood Woods York Young
"""


def _unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


def is_name(style: str) -> bool:
    """False for "a fable" and "plain English". A script with no capitals gives no such hint."""
    return not style[0].islower()


def surnames(style: str) -> list[str]:
    """Both Saki and Munro, for "Saki (H. H. Munro)"."""
    parts = (re.findall(r"\w{2,}", part) for part in re.split(r"[(),]", style))
    named = ([word for word in part if word not in ("Jr", "Sr")] for part in parts)
    return [part[-1] for part in named if part and part[-1][0].isupper()]


def names_author(text: str, style: str) -> bool:
    text, style = _unaccented(text), _unaccented(style)
    if style.lower() == style.upper():  # a script with no capitals
        return style in text
    patterns = [re.escape(style)] if is_name(style) and " " in style and surnames(style) else []
    for name in surnames(style):
        patterns.append(f"{name}(?:an|ian|esque|-style)")
        if name not in _EVERYDAY.split():
            patterns += [name, name.upper()]
        elif is_name(style):
            patterns.append(
                rf"{name}(?: (?:would|might) (?:have|say|write|put)|['\u2019]s (?:style|prose|pen))"
            )
    return any(re.search(rf"\b{pattern}\b", text) for pattern in patterns)
