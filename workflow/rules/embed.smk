# Compute nodes may have no network, so models are downloaded on the submit host.
use rule job as download with:
    output:
        weights="<results>/work/weights/{role}/{model}.json",
    log:
        "<logs>/download/{role}/{model}.log",
    localrule: True
    params:
        call=call("download", source=layout.download),


use rule job as ablate with:
    input:
        corpus="<results>/corpus.jsonl",
    output:
        altered="<results>/ablations/{ablation}.jsonl",
        summary="<results>/work/ablate/{ablation}.json",
    log:
        "<logs>/ablate/{ablation}.log",
    localrule: True
    params:
        call=call("ablate", alter=layout.altering),


# A rule's outputs are fixed and encoders differ in depth, so each gets a copy: embed, embed_2, ...
for number, model in enumerate((m for m in layout.models if m not in layout.vector_files), 1):
    embed_rule = "embed" if number == 1 else f"embed_{number}"
    internals.share_overrides(workflow, "embed", embed_rule)

    rule:
        name:
            embed_rule
        input:
            corpus=layout.models[model].corpus,
            weights=layout.weights(model),
        output:
            layers=layout.each_layer(
                "<results>/embeddings/{view}/layer_{layer}.h5", layout.views_of([model])
            ),
            summary=f"<results>/embeddings/{model}/embedding.json",
        log:
            f"<logs>/embed/{model}.log",
        conda:
            CONDA_ENVIRONMENT
        threads: 16  # or as many as --cores allows
        resources:
            **gpu_resources,
            mem_mb=sizing.embedding_mb,
            runtime=sizing.embedding_minutes,
        params:
            files=files,
            call=call("embed", **layout.embedding(model)),
        shell:
            RUN_JOB


for number, (model, vectors) in enumerate(layout.vector_files.items(), 1):

    rule:
        name:
            "import_vectors" if number == 1 else f"import_vectors_{number}"
        input:
            corpus="<results>/corpus.jsonl",
        output:
            layers=layout.each_layer(
                "<results>/embeddings/{view}/layer_{layer}.h5", layout.views_of([model])
            ),
            summary=f"<results>/embeddings/{model}/embedding.json",
        log:
            f"<logs>/import_vectors/{model}.log",
        localrule: True
        conda:
            CONDA_ENVIRONMENT
        params:
            files=files,
            call=call("import_vectors", name=vectors.name, revision=vectors.revision),
        shell:
            RUN_JOB
