use rule text_job as text_statistics with:
    input:
        corpus="<results>/corpus.jsonl",
    output:
        statistics="<results>/work/text_statistics.json",
    log:
        "<logs>/text_statistics.log",
    params:
        call=call("text_statistics"),


use rule view_job as evidence with:
    input:
        unpack(layout.alteration),
        corpus="<results>/corpus.jsonl",
        statistics="<results>/work/text_statistics.json",
        layer="<results>/embeddings/{view}/layer_{layer}.h5",
    output:
        measured="<results>/work/evidence/{view}/layer_{layer}.json",
    log:
        "<logs>/evidence/{view}/layer_{layer}.log",
    priority: 1  # most tables and figures wait for it
    params:
        call=call(
            "evidence",
            key=layout.layer_key,
            control=layout.layer_control,
            settings=layout.evidence_settings(),
        ),


use rule text_job as control with:
    input:
        corpus="<results>/corpus.jsonl",
        statistics="<results>/work/text_statistics.json",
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


measured_layers = layout.each_layer(rules.evidence.output.measured, layout.views)
measured_controls = [
    *layout.each_layer(rules.evidence.output.measured, layout.ablated_views),
    *expand(rules.control.output.measured, control=layout.controls),
]


use rule analysis_job as evidence_table with:
    input:
        measured=measured_layers,
    output:
        table=report("<results>/evidence.csv", "../report/evidence.rst", "Tables"),
    log:
        "<logs>/evidence_table.log",
    params:
        call=call("evidence_table"),
        order=layout.view_order,


use rule evidence_table as controls_table with:
    input:
        measured=measured_controls,
    output:
        table=report("<results>/controls.csv", "../report/controls.rst", "Tables"),
    log:
        "<logs>/controls_table.log",


use rule analysis_job as contrasts with:
    input:
        layers=measured_layers,
        controls=measured_controls,
    output:
        table=report("<results>/contrasts.csv", "../report/contrasts.rst", "Tables"),
    log:
        "<logs>/contrasts.log",
    params:
        call=call("contrasts", settings=layout.evidence_settings()),
        order=layout.view_order,


use rule analysis_job as confusion with:
    input:
        corpus="<results>/corpus.jsonl",
        layers=measured_layers,
    output:
        confusion=report("<results>/confusion.csv", "../report/confusion.rst", "Tables"),
        attributions=report("<results>/attributions.csv", "../report/confusion.rst", "Tables"),
        predictions=report("<results>/predictions.csv", "../report/confusion.rst", "Tables"),
    log:
        "<logs>/confusion.log",
    params:
        call=call("confusion"),
        order=layout.view_order,


use rule analysis_job as probe_tables with:
    input:
        measured=measured_layers + measured_controls,
    output:
        **(
            {"groups": report("<results>/groups.csv", "../report/groups.rst", "Tables")}
            if cfg.names()["by"]
            else {}
        ),
        lengths=report("<results>/lengths.csv", "../report/lengths.rst", "Tables"),
        works=report("<results>/works.csv", "../report/lengths.rst", "Tables"),
    log:
        "<logs>/probe_tables.log",
    params:
        call=call("probe_tables"),
        order=layout.view_order,


use rule text_job as words with:
    input:
        corpus="<results>/corpus.jsonl",
        statistics="<results>/work/text_statistics.json",
    output:
        table=report("<results>/words.csv", "../report/words.rst", "Tables"),
    log:
        "<logs>/words.log",
    params:
        call=call("words", settings=layout.evidence_settings(), described=rewriting.described()),


use rule analysis_job as units with:
    input:
        layers=measured_layers,
    output:
        table=report("<results>/units.csv", "../report/units.rst", "Tables"),
    log:
        "<logs>/units.log",
    params:
        call=call("units"),
        order=layout.view_order,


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
