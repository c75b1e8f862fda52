rule pca:
    input:
        layer=LAYER,
    output:
        points=PCA,
        rows=f"{WORK}/pca/{{view}}/layer_{{layer}}.json",
    log:
        f"{LOGS}/pca/{{view}}/layer_{{layer}}.log",
    group:
        "analysis"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=analysis_mb,
        runtime=analysis_minutes,
    params:
        files=files,
        settings=settings("analysis.pca_job.project", with_layer),
    shell:
        JOB


rule mds:
    input:
        layer=LAYER,
    output:
        points=MDS,
        rows=f"{WORK}/mds/{{view}}/layer_{{layer}}.json",
    log:
        f"{LOGS}/mds/{{view}}/layer_{{layer}}.log",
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
            "analysis.mds_job.project", with_layer, seed=cfg.seed, **cfg.mds.model_dump()
        ),
    shell:
        JOB


rule gdv:
    input:
        corpus=CORPUS,
        layer=LAYER,
        pca=PCA,
        mds=MDS,
        mds_fit=rules.mds.output.rows,
    output:
        rows=f"{WORK}/gdv/{{view}}/layer_{{layer}}.json",
    log:
        f"{LOGS}/gdv/{{view}}/layer_{{layer}}.log",
    group:
        "analysis"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=analysis_mb,
        runtime=analysis_minutes,
    params:
        files=files,
        settings=settings("analysis.gdv_job.score", with_layer),
    shell:
        JOB


rule gdv_table:
    input:
        scores=each_layer(rules.gdv.output.rows, VIEWS),
        fits=each_layer(rules.pca.output.rows, VIEWS) + each_layer(rules.mds.output.rows, VIEWS),
    output:
        gdv=report(f"{OUT}/gdv.csv", "../report/gdv.rst", "Tables", labels={"table": "gdv.csv"}),
        projections=report(
            f"{OUT}/projections.csv",
            "../report/projections.rst",
            "Tables",
            labels={"table": "projections.csv"},
        ),
    log:
        f"{LOGS}/gdv_table.log",
    group:
        "analysis"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=analysis_mb,
        runtime=analysis_minutes,
    params:
        files=files,
        settings=settings("analysis.tables.collect"),
    shell:
        JOB
