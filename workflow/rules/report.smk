use rule job as provenance with:
    input:
        **({"reference_origins": rules.read_reference.output.origins} if cfg.reference else {}),
        corpus="<results>/corpus.jsonl",
        origins="<results>/work/origins.json",
        embedded=expand("<results>/embeddings/{model}/embedding.json", model=layout.encoders),
    output:
        provenance=report("<results>/provenance.json", "../report/provenance.rst", "Tables"),
        witness=provenance_copy(cfg.study),
    log:
        "<logs>/provenance.log",
    localrule: True
    params:
        call=call(
            "provenance",
            config=cfg.model_dump(),
            inputs=layout.input_hashes,
            prompts=rewriting.prompts(),
        ),


use rule view_job as explorer with:
    input:
        layers=layout.own_layers("<results>/embeddings/{view}/layer_{layer}.h5"),
        points=layout.own_layers("<results>/projections/{view}/{method}/layer_{layer}.csv"),
    output:
        data="<results>/work/explorer/{view}.json",
    log:
        "<logs>/explorer/{view}.log",
    params:
        call=call("explorer", view=layout.view_key),


use rule analysis_job as report with:
    input:
        "<results>/corpus.jsonl",
        layout.tables,
        layout.figure_files(),
        provenance="<results>/provenance.json",
        origins="<results>/work/origins.json",
        embedded=expand("<results>/embeddings/{model}/embedding.json", model=layout.encoders),
        explorers=expand(rules.explorer.output.data, view=map(str, layout.views)),
    output:
        page=report("<results>/report.html", "../report/page.rst", "Report"),
        answer="<results>/work/answer.txt",
    log:
        "<logs>/report.log",
    params:
        call=call("report"),


# One zip for a data repository.
use rule job as archive with:
    input:
        published=[
            "<results>/corpus.jsonl",
            *layout.tables,
            *layout.figure_files(),
        ],
        provenance="<results>/provenance.json",
    output:
        archive="<results>/archive.zip",
    log:
        "<logs>/archive.log",
    localrule: True
    params:
        call=call("archive"),
