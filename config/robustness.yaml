# The default study under both poolings, with one thing taken away at a time (docs/results.md):
#   snakemake --cores 8 --configfile config/robustness.yaml
# It embeds the texts five times.
study: robustness
poolings: [cls, mean]
ablations: [shuffled, unpunctuated, nameless]
evidence: {random_weights: true}
