"""The objects of a JSON array or of JSON Lines, read one at a time.

A whole array takes many times its file's size in memory, even if it is then refused as too long.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from narrative_layers.errors import UserError
from narrative_layers.limits import MAX_BOOK_BYTES

Pairs = tuple[tuple[str, Any], ...]  # an object's keys and values; a key may be there twice

# Numbers stay as they were written, since a label such as 1.10 is text.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, object_pairs_hook=tuple)
_BEFORE_ITEM = re.compile(r"\s*+[\[,]?\s*+")
_BEFORE_LINE = re.compile(r"\s*+")
_ADVICE = "Write one array of objects in a .json file, or one JSON object a line."


def json_rows(path: Path, pieces: Iterator[str]) -> Iterator[tuple[int, Pairs]]:
    """Each object with its place in the array, or the number of its line."""
    text, position, number = next(pieces, ""), 0, 1
    is_array = path.suffix.lower() == ".json" and text.lstrip().startswith("[")
    while gap := (_BEFORE_ITEM if is_array else _BEFORE_LINE).match(text, position):
        row = number + (0 if is_array else gap[0].count("\n"))
        try:
            if text[gap.end() : gap.end() + 1] not in "{":
                raise ValueError("not an object")
            pairs, end = _DECODER.raw_decode(text, gap.end())
            json.dumps(pairs, ensure_ascii=False).encode()  # refuses half a surrogate pair
        except (ValueError, RecursionError) as error:
            # The object may go on in the next pieces. Taking more each time keeps this linear.
            text, position = text[position:], 0
            if len(text) > MAX_BOOK_BYTES:
                cause = f"no object ends within {MAX_BOOK_BYTES // 2**20} MB"
                raise UserError(f"{path}, row {row}: {cause}. {_ADVICE}") from None
            megabytes = min(len(text), MAX_BOOK_BYTES - len(text)) // 2**20
            if more := "".join(islice(pieces, 1 + megabytes)):
                text += more
                continue
            if re.fullmatch(r"\s*+\[?\s*+\]\s*" if is_array else r"\s*", text):
                return
            cause = getattr(error, "msg", str(error))
            raise UserError(f"{path}, row {row}: {cause}. {_ADVICE}") from None
        yield row, pairs
        number = row + (1 if is_array else text.count("\n", gap.end(), end))
        position = end
