# snakemake --profile profiles/slurm        (docs/cluster.md)
executor: slurm
jobs: 20
cores: 2 # CPUs for each submission: raise it to what your nodes offer
local-cores: 2
retries: 2 # each retry asks for more memory and time
keep-going: true # one encoder's failure does not hold up the others
latency-wait: 60

# Your CPU partition and account go here, for every job.
default-resources:
  mem_mb: 1000
  runtime: 10
  disk_mb: 1000 # Snakemake's own formula for this slows the planning of a large study
  # slurm_partition: "'compute'"
  # slurm_account: "'my-lab'"

# If the GPUs have a partition of their own, name it here. `embed` stands for every encoder.
# set-resources:
#   embed: {slurm_partition: "'gpu'"}
#   generate: {slurm_partition: "'gpu'"}
