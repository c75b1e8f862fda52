EVIDENCE = cfg.evidence.model_dump(exclude={"random_weights"}) | {"seed": cfg.seed}


rule evidence:
    input:
        corpus=CORPUS,
        layer=LAYER,
    output:
        rows=f"{WORK}/evidence/{{view}}/layer_{{layer}}.json",
    log:
        f"{LOGS}/evidence/{{view}}/layer_{{layer}}.log",
    group:
        "analysis"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=analysis_mb,
        runtime=analysis_minutes,
    params:
        files=files,
        settings=settings("evidence.layer_job.weigh", with_layer, **EVIDENCE),
    shell:
        JOB


rule control:
    input:
        corpus=CORPUS,
    output:
        rows=f"{WORK}/controls/{{control}}.json",
    log:
        f"{LOGS}/control/{{control}}.log",
    group:
        "analysis"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=analysis_mb,
        runtime=analysis_minutes,
    params:
        files=files,
        settings=settings(
            "evidence.controls.weigh", lambda wildcards: {"control": wildcards.control}, **EVIDENCE
        ),
    shell:
        JOB


rule evidence_table:
    input:
        parts=each_layer(rules.evidence.output.rows, MODEL_VIEWS)
        + expand(rules.control.output.rows, control=["words", "characters", "length"]),
    output:
        evidence=report(
            f"{OUT}/evidence.csv",
            "../report/evidence.rst",
            "Tables",
            labels={"table": "evidence.csv"},
        ),
        controls=report(
            f"{OUT}/controls.csv",
            "../report/controls.rst",
            "Tables",
            labels={"table": "controls.csv"},
        ),
    log:
        f"{LOGS}/evidence_table.log",
    group:
        "analysis"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=analysis_mb,
        runtime=analysis_minutes,
    params:
        files=files,
        settings=settings("evidence.tables.collect"),
    shell:
        JOB


rule quality:
    input:
        corpus=CORPUS,
        origins=ORIGINS,
        embedded=expand(EMBEDDED, model=ENCODERS),
    output:
        table=report(
            f"{OUT}/quality.csv",
            "../report/quality.rst",
            "Tables",
            labels={"table": "quality.csv"},
        ),
    log:
        f"{LOGS}/quality.log",
    group:
        "analysis"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=analysis_mb,
        runtime=analysis_minutes,
    params:
        files=files,
        settings=settings("corpus.quality.measure_quality"),
    shell:
        JOB
