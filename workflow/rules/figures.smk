rule figure_grid:
    input:
        corpus=CORPUS,
        layers=grid_layers,
        gdv=rules.gdv_table.output.gdv,
    output:
        figure=in_report(f"{FIGURE}/{{grid}}.{{format}}", "grid", "The paper's figures"),
    log:
        f"{LOGS}/figures/{{view}}/{{grid}}.log",
    group:
        "analysis"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=analysis_mb,
        runtime=analysis_minutes,
    params:
        files=files,
        settings=settings("figures.grid.draw_grid", with_grid, **cfg.figures.model_dump()),
    shell:
        JOB


rule figure_trends:
    input:
        gdv=rules.gdv_table.output.gdv,
    output:
        figure=in_report(PAPER_FIGURES[4], "trends", "The paper's figures"),
    log:
        f"{LOGS}/figures/{{view}}/trends.log",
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
            "figures.trends.draw_trends", with_view, factor_names=FACTOR_NAMES, dpi=cfg.figures.dpi
        ),
    shell:
        JOB


rule figure_evidence:
    input:
        evidence=rules.evidence_table.output.evidence,
        controls=rules.evidence_table.output.controls,
    output:
        tests=in_report(EVIDENCE_FIGURES[0], "evidence", "Evidence"),
        variance=in_report(EVIDENCE_FIGURES[1], "variance", "Evidence"),
    log:
        f"{LOGS}/figures/{{view}}/evidence.log",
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
            "figures.evidence.draw_evidence",
            with_view,
            factor_names=FACTOR_NAMES,
            confidence=cfg.evidence.confidence,
            dpi=cfg.figures.dpi,
        ),
    shell:
        JOB


rule figure_comparison:
    input:
        evidence=rules.evidence_table.output.evidence,
    output:
        figure=in_report(COMPARISON_FIGURE, "comparison", "Evidence"),
    log:
        f"{LOGS}/figures/comparison.log",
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
            "figures.evidence.draw_comparison", factor_names=FACTOR_NAMES, dpi=cfg.figures.dpi
        ),
    shell:
        JOB
