# Only with `reference`: do the imitations resemble the real authors?


if cfg.reference:

    use rule job as read_reference with:
        input:
            records,
        output:
            corpus="<results>/work/reference/works.jsonl",
            cleaning="<results>/reference-cleaning.csv",
            origins="<results>/work/reference/origins.json",
        log:
            "<logs>/read_reference.log",
        localrule: True
        params:
            call=call("corpus", **cfg.reading(cfg.reference)),
            content=layout.content_of(cfg.reference),


use rule job as match_reference with:
    input:
        corpus="<results>/corpus.jsonl",
        works="<results>/work/reference/works.jsonl",
    output:
        reference="<results>/reference.jsonl",
    log:
        "<logs>/match_reference.log",
    localrule: True
    params:
        call=call("match_reference"),


use rule text_statistics as reference_statistics with:
    input:
        corpus="<results>/reference.jsonl",
    output:
        statistics="<results>/work/reference/text_statistics.json",
    log:
        "<logs>/reference_statistics.log",


use rule view_job as fidelity with:
    input:
        corpus="<results>/corpus.jsonl",
        reference="<results>/reference.jsonl",
        statistics="<results>/work/reference/text_statistics.json",
        layer="<results>/embeddings/{view}/layer_{layer}.h5",
        real_layer=layout.reference_layer,
    output:
        measured="<results>/work/fidelity/{view}/layer_{layer}.json",
    log:
        "<logs>/fidelity/{view}/layer_{layer}.log",
    params:
        call=call("fidelity", key=layout.layer_key, settings=layout.evidence_settings()),


use rule text_job as fidelity_control with:
    input:
        corpus="<results>/corpus.jsonl",
        reference="<results>/reference.jsonl",
        statistics="<results>/work/reference/text_statistics.json",
    output:
        measured="<results>/work/fidelity/characters.json",
    log:
        "<logs>/fidelity/characters.log",
    params:
        call=call(
            "fidelity", describe=layout.features("characters"), settings=layout.evidence_settings()
        ),


use rule analysis_job as fidelity_table with:
    input:
        layers=layout.each_layer(rules.fidelity.output.measured, layout.views),
        control=rules.fidelity_control.output.measured,
    output:
        table=report("<results>/fidelity.csv", "../report/fidelity.rst", "Tables"),
    log:
        "<logs>/fidelity_table.log",
    params:
        call=call("fidelity_table"),
        order=layout.view_order,
