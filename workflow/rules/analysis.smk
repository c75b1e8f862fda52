use rule view_job as project with:
    input:
        layer="<results>/embeddings/{view}/layer_{layer}.h5",
    output:
        points="<results>/projections/{view}/{method}/layer_{layer}.csv",
        fit="<results>/work/project/{view}/{method}/layer_{layer}.json",
    log:
        "<logs>/project/{view}/{method}/layer_{layer}.log",
    params:
        call=call(
            "project", key=layout.layer_key, space=wildcard("method"), project=layout.projection
        ),


use rule view_job as gdv with:
    input:
        corpus="<results>/corpus.jsonl",
        layer="<results>/embeddings/{view}/layer_{layer}.h5",
        points=expand(rules.project.output.points, method=layout.projections, allow_missing=True),
        fits=expand(rules.project.output.fit, method=layout.projections, allow_missing=True),
    output:
        scores="<results>/work/gdv/{view}/layer_{layer}.json",
    log:
        "<logs>/gdv/{view}/layer_{layer}.log",
    params:
        call=call("gdv", key=layout.layer_key),


use rule analysis_job as gdv_table with:
    input:
        scores=layout.each_layer(rules.gdv.output.scores, layout.views),
        fits=layout.each_layer(rules.project.output.fit, layout.views),
    output:
        gdv=report("<results>/gdv.csv", "../report/gdv.rst", "Tables"),
        projections=report("<results>/projections.csv", "../report/projections.rst", "Tables"),
    log:
        "<logs>/gdv_table.log",
    params:
        call=call("gdv_table"),
        order=layout.view_order,


# Once the new tables exist, remove the files of what the study no longer has.
rule clean_up:
    input:
        "<results>/gdv.csv",
    output:
        touch("<results>/work/cleaned"),
    log:
        "<logs>/clean_up.log",
    localrule: True
    params:
        key=digest([layout.constraints(), rewriting.files]),
    run:
        with explaining_once(log[0]):
            remove_stale(results, layout, rewriting.files)
