# snakemake --profile profiles/slurm        (docs/cluster.md)
executor: slurm
jobs: 20
cores: 2 # CPUs for each submission: raise it to what your nodes offer
local-cores: 2
retries: 2 # each retry asks for more memory and time
keep-going: true # one encoder's failure does not hold up the others
latency-wait: 60

# Your account and partition go here, for every job.
default-resources:
  mem_mb: 1000
  runtime: 10
  disk_mb: 1000 # Snakemake's own formula for this slows the planning of a large study
  # slurm_account: "'my-lab'"
  # slurm_partition: "'compute'"
  # If the GPUs have a partition of their own, use this line instead. Only the jobs that read a
  # model's weights need a GPU. Unlike `set-resources`, this outlasts a --set-resources option.
  # slurm_partition: "'gpu' if hasattr(input, 'weights') else 'compute'"
