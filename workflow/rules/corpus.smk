# Say how many requests the study still needs, and make none.
rule plan:
    log:
        "<logs>/plan.log",
    localrule: True
    run:
        rewriting.plan(log[0])


# Stop before embedding, and show the design as it was understood, with a few passages.
rule corpus:
    input:
        corpus="<results>/corpus.jsonl",
        origins="<results>/work/origins.json",
    log:
        "<logs>/corpus.log",
    localrule: True
    run:
        overview.run(input.corpus, input.origins, log[0], started)


if cfg.corpus:

    use rule job as read_corpus with:
        input:
            records,
        output:
            corpus="<results>/corpus.jsonl",
            cleaning=report("<results>/cleaning.csv", "../report/cleaning.rst", "Tables"),
            origins="<results>/work/origins.json",
        log:
            "<logs>/read_corpus.log",
        localrule: True
        params:
            call=call("corpus", **cfg.reading(cfg.corpus)),
            content=layout.content_of(cfg.corpus),

else:

    rule rewrite:
        input:
            records,
            rewriting.prepare,
        output:
            "<results>/rewrites/{narrative}/{author}/{repeat}.json",
        log:
            "<logs>/rewrite/{narrative}.{author}.{repeat}.log",
        localrule: True
        threads: 0  # it waits for a server, and needs no core
        params:
            key=rewriting.key,
        run:
            rewriting.rewrite(rule, wildcards, output[0], log[0])

    # It runs inside Snakemake, because thousands of paths do not fit on a command line.
    rule gather:
        input:
            rewriting.files,
        output:
            corpus="<results>/corpus.jsonl",
            origins="<results>/work/origins.json",
        log:
            "<logs>/gather.log",
        localrule: True
        params:
            # Snakemake ignores the order of inputs, which is the order of the corpus.
            key=digest([code_hash("jobs.gather"), rewriting.files]),
        run:
            with explaining_once(log[0], output):
                gather.run(input, output.corpus, output.origins)

    # Make one rewrite in each style, and print it under its excerpt.
    rule preview:
        input:
            rewriting.in_this_process,
        log:
            "<logs>/preview.log",
        localrule: True
        run:
            rewriting.preview(log[0])

    # Add the study's replies to resources/recordings, to be shipped.
    rule record:
        input:
            "<results>/corpus.jsonl",
        log:
            "<logs>/record.log",
        localrule: True
        run:
            rewriting.record(log[0])

    # On a cluster only: one job that runs the local rewriter for every missing reply.
    use rule job as generate with:
        input:
            weights=layout.rewriter_weights(),
        output:
            receipt="<results>/work/generated/{batch}.json",
        log:
            "<logs>/generate/{batch}.log",
        threads: 16  # or as many as --cores allows
        resources:
            **gpu_resources,
            mem_mb=sizing.rewriter_mb,
            runtime=sizing.rewriter_minutes(rewriting.tokens_to_write),
        params:
            # A param that takes `output` triggers no rerun, and a receipt never goes stale.
            call=lambda wildcards, output: call("generate", config=cfg.model_dump())(wildcards),
