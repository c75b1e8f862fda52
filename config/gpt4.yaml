# The paper's rewriter. This costs money: put your key in OPENAI_API_KEY, and see what it takes with
#   snakemake plan --cores 1 --configfile config/gpt4.yaml
study: gpt4
rewriter:
  model: gpt-4 # OpenAI retires models; any of its chat models can stand here
  base_url: https://api.openai.com/v1
