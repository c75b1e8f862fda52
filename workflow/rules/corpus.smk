# Say how many requests the study still needs, and make none.
rule plan:
    log:
        f"{LOGS}/plan.log",
    localrule: True
    run:
        show_plan(log[0])


if cfg.corpus:

    rule corpus:
        input:
            STAMP,
        output:
            corpus=CORPUS,
            origins=ORIGINS,
        log:
            f"{LOGS}/corpus.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            files=files,
            settings=settings(
                "corpus.table.import_table",
                file=str(locate(cfg.corpus)),
                sha256=INPUT_HASHES[cfg.corpus],
                **cfg.table.model_dump(),
            ),
        shell:
            JOB

else:

    rule rewrite:
        input:
            STAMP,
            generated_on_cluster,
        output:
            REWRITE,
        log:
            f"{LOGS}/rewrite/{{narrative}}.{{author}}.{{repeat}}.log",
        localrule: True
        threads: 0  # it waits for a server, and needs no core
        params:
            key=lambda wildcards: task_of(wildcards).fingerprint + code_hash("rewrite.session"),
        run:
            rewrite(wildcards, output[0], log[0])

    rule gather:
        input:
            rewrites_to_gather,
        output:
            GATHERED,
        log:
            f"{LOGS}/gather.log",
        localrule: True
        run:
            gather(input, Path(output[0]))

    rule corpus:
        input:
            STAMP,
            gathered=GATHERED,
        output:
            corpus=CORPUS,
            origins=ORIGINS,
        log:
            f"{LOGS}/corpus.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            files=files,
            settings=settings("corpus.gather.write_rewritten"),
        shell:
            JOB

    # Copy the study's replies to resources/recordings, to be shipped.
    rule record:
        input:
            CORPUS,
        log:
            f"{LOGS}/record.log",
        localrule: True
        run:
            record(TASKS.values(), SESSION.store, Path("resources/recordings", cfg.study))

    rule fetch_rewriter:
        output:
            weights=f"{WORK}/weights/rewriter/{slug(cfg.rewriter.model)}.json",
        log:
            f"{LOGS}/fetch_rewriter.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            files=files,
            settings=settings(
                "hub.fetch_weights", model=cfg.rewriter.model, setting="rewriter.model"
            ),
        shell:
            JOB

    # On a cluster only: one job that runs the local rewriter for every missing reply.
    rule generate:
        input:
            weights=rules.fetch_rewriter.output.weights,
        output:
            receipt=f"{WORK}/generated/{{batch}}.json",
        log:
            f"{LOGS}/generate/{{batch}}.log",
        conda:
            ENVIRONMENT
        threads: 16  # or as many as --cores allows
        resources:
            mem_mb=lambda wildcards, input, attempt: attempt
            * sizing.rewriter_mb(sizing.weights_mb(input.weights)),
            runtime=lambda wildcards, attempt: attempt * (10 + 2 * local_minutes(missing_tasks())),
        params:
            files=files,
            # Taking `output` keeps this out of the rerun triggers: a receipt never goes stale.
            settings=lambda wildcards, output: GENERATE(wildcards),
        shell:
            JOB
