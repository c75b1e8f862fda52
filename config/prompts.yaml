# How much of the style comes from the prompt's notes on each author's voice (docs/results.md):
#   snakemake --cores 8 --configfile config/prompts.yaml
# Its replies are recorded, so it needs no key and generates nothing.
study: prompts
repeats: 3
rewriters:
  - {name: with-notes}
  - {name: without-notes, voices: null}
