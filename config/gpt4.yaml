# The nearest to the paper's rewriter. OpenAI shut down gpt-4 on 2026-10-23, and has announced the
# end of gpt-4.1, the last of that family, for 2027-01-14. After that, use config/openai.yaml.
# This costs money: put your key in OPENAI_API_KEY, and see what it takes with
#   snakemake plan --cores 1 --configfile config/gpt4.yaml
study: gpt4
rewriter:
  model: gpt-4.1
  base_url: https://api.openai.com/v1
