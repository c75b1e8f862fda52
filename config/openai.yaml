# An OpenAI model with no announced shutdown. This costs money: put your key in OPENAI_API_KEY, and
# see what it takes with
#   snakemake plan --cores 1 --configfile config/openai.yaml
study: openai
rewriter:
  model: gpt-5.6-terra
  base_url: https://api.openai.com/v1
  parameters: {reasoning_effort: none} # reasoning is billed, and would use up the token limit
