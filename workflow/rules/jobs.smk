# What the other rules inherit. Each of them adds its files, and a `call` that names its module in
# narrative_layers/jobs and gives that job its settings.
# Snakemake does not pass `localrule` on, so each rule that stays on the submit host says so itself.


rule job:
    log:
        "<logs>/job.log",
    conda:
        CONDA_ENVIRONMENT
    params:
        files=files,
    shell:
        RUN_JOB


# On a cluster, these are submitted together. Elsewhere a group would only slow a dry run, since
# planning it takes the square of its jobs.
use rule job as analysis_job with:
    group:
        lambda wildcards: "analysis" if internals.submits_to_cluster(workflow) else None
    resources:
        mem_mb=sizing.analysis_mb,
        runtime=sizing.analysis_minutes,
