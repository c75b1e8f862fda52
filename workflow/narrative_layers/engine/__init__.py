"""All that knows Snakemake: it turns a config into rules' paths, settings and resources."""
