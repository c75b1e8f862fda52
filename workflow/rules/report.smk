rule provenance:
    input:
        corpus=CORPUS,
        origins=ORIGINS,
        embedded=expand(EMBEDDED, model=ENCODERS),
    output:
        provenance=report(
            f"{OUT}/provenance.json",
            "../report/provenance.rst",
            "Tables",
            labels={"table": "provenance.json"},
        ),
    log:
        f"{LOGS}/provenance.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        files=files,
        settings=settings(
            "provenance.record_provenance", config=cfg.model_dump(), inputs=INPUT_HASHES
        ),
    shell:
        JOB


rule explorer:
    input:
        layers=own_layers(LAYER),
        pca=own_layers(PCA),
        mds=own_layers(MDS),
    output:
        data=f"{WORK}/explorer/{{view}}.json",
    log:
        f"{LOGS}/explorer/{{view}}.log",
    group:
        "analysis"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=analysis_mb,
        runtime=analysis_minutes,
    params:
        files=files,
        settings=settings("report.explorer.prepare_explorer", with_view),
    shell:
        JOB


rule report:
    input:
        evidence=rules.evidence_table.output.evidence,
        controls=rules.evidence_table.output.controls,
        corpus=CORPUS,
        origins=ORIGINS,
        gdv=rules.gdv_table.output.gdv,
        quality=rules.quality.output.table,
        provenance=rules.provenance.output.provenance,
        explorers=expand(rules.explorer.output.data, view=VIEWS),
        figures=[
            figure.format(view=view, format="png") for view in VIEWS for figure in PAPER_FIGURES
        ],
    output:
        page=report(
            f"{OUT}/report.html", "../report/page.rst", "Report", labels={"page": "report.html"}
        ),
    log:
        f"{LOGS}/report.log",
    group:
        "analysis"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=analysis_mb,
        runtime=analysis_minutes,
    params:
        files=files,
        settings=settings("report.page.write_report", names=cfg.labels()),
    shell:
        JOB
