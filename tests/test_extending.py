"""Follow docs/extending.md, with its own code, in a copy of the workflow."""

import textwrap

import pytest

from test_api import python_blocks


def insert(path, anchor, code, *, indent=4, end=""):
    text = path.read_text()
    assert text.count(anchor) == 1
    block = textwrap.indent(code.strip(), " " * indent)
    path.write_text(text.replace(anchor, f"{anchor}{block}{end}\n"))


@pytest.fixture
def guide(study):
    return study.folder / "workflow/narrative_layers", python_blocks("docs/extending.md")


@pytest.mark.slow
def test_a_projection_a_statistic_and_a_figure(study, guide):
    package, (tsne, projection, field, statistic, drawing, figure) = guide
    (package / "geometry/tsne.py").write_text(tsne)
    insert(package / "catalogue.py", "\nPROJECTIONS = (\n", projection, end=",")
    jobs = study.run("--dry-run").jobs
    assert jobs["project"] == 2
    assert {"rewrite", "embed", "evidence", "control"}.isdisjoint(jobs)

    insert(package / "formats/evidence.py", '    note: str = ""\n', field)
    insert(
        package / "evidence/measure.py", "    del distances  # the largest array here\n", statistic
    )
    (package / "figures/distances.py").write_text(drawing)
    insert(package / "catalogue.py", "\nFIGURES = (\n", figure, end=",")
    study.run()
    assert [row["space"] for row in study.table("gdv.csv")].count("tsne") == 4
    assert float(study.table("evidence.csv")[-1]["mean_distance"]) > 0
    drawn = {path.stem for path in study.results.glob("figures/*/cls/*.pdf")}
    assert drawn > {"tsne_author", "tsne_narrative", "distances"}
    page = (study.results / "report.html").read_text(encoding="utf-8")
    for words in (
        '<option value="tsne">t-SNE',
        '"tsne":"',
        "t-SNE (perplexity 30)",
        "The mean distance of each narrative and author",
    ):
        assert words in page
