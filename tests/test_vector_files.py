"""The files that hold vectors: their names, their damage and their version."""

import h5py
import numpy as np
import pytest

from narrative_layers.embed.cache import TokenCounts, VectorCache
from narrative_layers.errors import UserError
from narrative_layers.files import slug
from narrative_layers.formats.layers import read_layer, write_layer


@pytest.mark.parametrize("name", ["org/model@v1", "../../x", "/a b/{c}$", "..", "é" * 300])
def test_slugs_are_path_safe(name):
    assert slug(name)[0].isalnum()
    assert slug(name).replace("-", "").replace("_", "").replace(".", "").isalnum()


def truncate(data):
    return data[: len(data) // 2]


def flip_a_value(data):
    return data.replace(np.float32(1234).tobytes(), np.float32(4321).tobytes())


@pytest.mark.parametrize("damage", [truncate, flip_a_value])
def test_damaged_hdf5_is_named(tmp_path, damage, capsys):
    values = np.full((2, 3), 1234, dtype=np.float32)
    write_layer(tmp_path / "layer.h5", values, ["a", "b"], {})
    VectorCache(tmp_path / "cache", []).add(
        ["a", "b"], [TokenCounts(False, 0, 1)] * 2, values[None]
    )
    for path in tmp_path.rglob("*.h5"):
        path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UserError, match=r"layer\.h5 is damaged"):
        read_layer(tmp_path / "layer.h5")
    assert VectorCache(tmp_path / "cache", ["a"]).rows == {}
    assert ".h5 is damaged" in capsys.readouterr().out


def test_a_newer_format_is_refused(tmp_path):
    with h5py.File(tmp_path / "layer.h5", "w") as file:
        file.attrs["format_version"] = 2
    with pytest.raises(UserError, match="newer"):
        read_layer(tmp_path / "layer.h5")
