"""archive.zip: a study's inputs, replies and results, which rerun anywhere with no request."""

import os
import tempfile
import zipfile
from pathlib import Path, PurePath
from typing import Any

import yaml

from narrative_layers.config import Config
from narrative_layers.corpus.inputs import files_in
from narrative_layers.embed.encoders import pin_name
from narrative_layers.errors import UserError
from narrative_layers.files import read_json, write_json
from narrative_layers.formats.keys import is_private_path, public_name
from narrative_layers.formats.origins import Provenance
from narrative_layers.project import locate
from narrative_layers.rewrite.history import open_store
from narrative_layers.rewrite.recording import record
from narrative_layers.rewrite.tasks import plan_tasks
from narrative_layers.validation import validate

README = """\
# The study "{study}"

Made with Narrative Layers {version}. `published/` has its texts, tables, figures and provenance.

To rerun it, install that version, and run this in the unpacked folder:

    narrative-layers --cores 8

That writes to `results/{study}/`, and sends no request to a chat model. Encoders from the Hugging
Face hub are downloaded at the same revision. A folder or .npy encoder is not included.
"""


def _refuse_private_models(config: Config) -> None:
    rewriters = [] if config.corpus else list(config.each_rewriter.values())
    models = [*config.encoders, *(rewriter.model for rewriter in rewriters)]
    if private := list(filter(is_private_path, models)):
        raise UserError(
            f"The archive would publish the path {private[0]}, since the results name a model by "
            "it. Link that folder here (ln -s), and give the link's name in the config."
        )


def _places(names: list[str]) -> dict[str, str]:
    """Where each input goes. Only its name is kept, with a number if another has that name."""
    places: dict[str, str] = {}
    for number, name in enumerate(dict.fromkeys(names)):
        last = PurePath(os.path.abspath(name)).name  # noqa: PTH100 - it follows no link
        place = f"inputs/{last}"
        taken = place.casefold() in map(str.casefold, places.values())
        places[name] = f"inputs/{number}/{last}" if taken else place
    return places


def _portable(config: Config, places: dict[str, str]) -> dict[str, Any]:
    settings = config.model_dump()
    settings |= {"store": "store"} | {
        key: places.get(settings[key]) for key in ("corpus", "reference", "metadata")
    }
    for narrative in settings["narratives"]:
        narrative["file"] = places[narrative["file"]]
    if config.corpus:  # nothing is rewritten, so the rewriter's files are not in the archive
        return settings | {"rewriter": Config.model_fields["rewriter"].default.model_dump()}
    if config.rewriters:  # each is complete, and `rewriter` may name files that none of them uses
        settings["rewriter"] = Config.model_fields["rewriter"].default.model_dump()
    for each in settings["rewriters"] or [settings["rewriter"]]:
        each |= {key: places.get(each[key]) for key in ("system_prompt", "prompt", "voices")}
    return settings


def run(published: list[Path], provenance: Path, archive: Path) -> None:
    made: Provenance = read_json(provenance)
    config = validate(made["config"])
    _refuse_private_models(config)
    places = _places(config.input_files())
    made["config"] = _portable(config, places)
    made["input_sha256"] = {places[name]: sha for name, sha in made["input_sha256"].items()}

    for usage in filter(None, [made["rewriter"], *made["rewriters"].values()]):
        usage["served_models"] = list(map(public_name, usage["served_models"]))

    members = {
        str(place / file.relative_to(locate(name))): file
        for name, place in places.items()
        for file in files_in(config, name)
    }
    members |= {f"published/{path.relative_to(archive.parent)}": path for path in published}
    for pin in map(pin_name, config.encoders):
        members[f"store/encoders/{pin}"] = Path(config.store).expanduser() / "encoders" / pin
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in ("config", "published"):
            (folder / name).mkdir()
        texts = {
            "README.md": README.format(
                study=config.study, version=made["versions"]["narrative-layers"]
            ),
            "config/config.yaml": yaml.safe_dump(
                made["config"], sort_keys=False, allow_unicode=True
            ),
        }
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")
        write_json(folder / "published/provenance.json", made, indent=1)
        if not config.corpus:
            stem = folder / "resources/recordings" / config.study
            record(plan_tasks(config).values(), open_store(config), stem)
        members |= {str(p.relative_to(folder)): p for p in folder.rglob("*") if p.is_file()}
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as bundle:
            for name, path in sorted(members.items()):
                bundle.write(path, name)
    print(f"Wrote {archive} ({archive.stat().st_size / 1e6:.1f} MB).")
