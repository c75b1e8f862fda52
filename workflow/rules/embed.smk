rule fetch_encoder:
    input:
        STAMP,
    output:
        weights=f"{WORK}/weights/encoders/{{encoder}}.json",
    log:
        f"{LOGS}/fetch_encoder/{{encoder}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        files=files,
        settings=settings(
            "hub.fetch_weights",
            lambda wildcards: {"model": ENCODERS[wildcards.encoder].source},
            setting="encoders",
        ),
    shell:
        JOB


# A rule's outputs are fixed and encoders differ in depth, so each gets a copy: embed, embed_2, ...
for number, (model, encoder) in enumerate(MODELS.items(), 1):

    rule:
        name:
            "embed" if number == 1 else f"embed_{number}"
        input:
            corpus=CORPUS,
            weights=f"{WORK}/weights/encoders/{model.removesuffix(RANDOM)}.json",
        output:
            layers=each_layer(LAYER, [f"{model}/{pooling}" for pooling in cfg.poolings]),
            summary=EMBEDDED.format(model=model),
        log:
            f"{LOGS}/embed/{model}.log",
        conda:
            ENVIRONMENT
        threads: 16  # or as many as --cores allows
        resources:
            gpu=int(cfg.gpu),
            mem_mb=embedding_resource(sizing.embedding_mb),
            runtime=embedding_resource(sizing.embedding_minutes),
        params:
            files=files,
            settings=settings(
                "embed.run.embed",
                encoder=vars(encoder),
                poolings=cfg.poolings,
                precision=cfg.precision,
                max_length=cfg.max_length,
                random_seed=cfg.seed if model.endswith(RANDOM) else None,
                store=cfg.store,
                gpu=cfg.gpu,
            ),
        shell:
            JOB
