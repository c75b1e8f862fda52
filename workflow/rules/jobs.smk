# What the other rules inherit. Each of them adds its files, and a `call` that names its module in
# narrative_layers/jobs and gives that job its settings.


rule job:
    log:
        "<logs>/job.log",
    conda:
        CONDA_ENVIRONMENT
    params:
        files=files,
    shell:
        RUN_JOB


# On a cluster, these run on the submit host.
use rule job as local_job with:
    localrule: True


# On a cluster, these are submitted together.
use rule job as analysis_job with:
    group:
        "analysis"
    resources:
        mem_mb=sizing.analysis_mb,
        runtime=sizing.analysis_minutes,
