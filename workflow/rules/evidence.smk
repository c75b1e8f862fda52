use rule analysis_job as survey with:
    input:
        corpus="<results>/corpus.jsonl",
    output:
        survey="<results>/work/survey.json",
    log:
        "<logs>/survey.log",
    params:
        call=call("survey"),


use rule analysis_job as evidence with:
    input:
        corpus="<results>/corpus.jsonl",
        survey="<results>/work/survey.json",
        layer="<results>/embeddings/{view}/layer_{layer}.h5",
    output:
        measured="<results>/work/evidence/{view}/layer_{layer}.json",
    log:
        "<logs>/evidence/{view}/layer_{layer}.log",
    params:
        call=call(
            "evidence",
            key=layout.layer_key,
            control=layout.layer_control,
            settings=layout.evidence_settings(),
        ),


use rule analysis_job as control with:
    input:
        corpus="<results>/corpus.jsonl",
        survey="<results>/work/survey.json",
    output:
        measured="<results>/work/control/{control}.json",
    log:
        "<logs>/control/{control}.log",
    params:
        call=call(
            "control",
            name=wildcard("control"),
            describe=layout.control,
            settings=layout.evidence_settings(),
        ),


use rule analysis_job as evidence_table with:
    input:
        layers=layout.each_layer(rules.evidence.output.measured, layout.measured_views),
        model_free=expand(rules.control.output.measured, control=layout.controls),
    output:
        evidence=report("<results>/evidence.csv", "../report/evidence.rst", "Tables"),
        controls=report("<results>/controls.csv", "../report/controls.rst", "Tables"),
    log:
        "<logs>/evidence_table.log",
    params:
        call=call("evidence_table"),
        order=" ".join(layout.views),


use rule analysis_job as quality with:
    input:
        corpus="<results>/corpus.jsonl",
        origins="<results>/work/origins.json",
        embedded=expand("<results>/embeddings/{model}/embedding.json", model=layout.encoders),
    output:
        table=report("<results>/quality.csv", "../report/quality.rst", "Tables"),
    log:
        "<logs>/quality.log",
    params:
        call=call("quality"),
