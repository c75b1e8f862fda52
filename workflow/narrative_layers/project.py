"""Where the shipped Snakefile, config and resources are, in a checkout and in a wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
PROJECT = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parents[1]


def locate(name: str) -> Path:
    """The user's own file, or else the shipped resource of that name."""
    path = Path(name).expanduser()
    if not path.exists() and path.parts[:1] == ("resources",) and (PROJECT / path).exists():
        return PROJECT / path
    return path


def locate_config() -> str:
    own = Path("config/config.yaml")
    return str(own if own.exists() else PROJECT / own)
