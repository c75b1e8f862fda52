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


# On a cluster, this group makes the tables, the figures and the report. A group's run time comes
# from its jobs' `seconds`.
use rule job as analysis_job with:
    group:
        submissions.summary
    resources:
        mem_mb=sizing.analysis_mb,
        seconds=sizing.analysis_seconds,
        runtime=0,


# One group for each encoder and pooling, so that they run side by side and fail alone.
use rule analysis_job as view_job with:
    group:
        submissions.of_view


# This group needs the texts alone, so it runs beside the embedding. Its jobs are the longest, and
# go first, or the other cores would wait for them at the end.
use rule analysis_job as text_job with:
    priority: 2
    group:
        submissions.controls
