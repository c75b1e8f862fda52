# Every run from this folder reads this file, even with --profile. These settings let a thousand tiny
# rewrite jobs take seconds, not minutes. Put cores and resources in a profile of your own.
force-use-threads: true
scheduler: greedy
scheduler-subsample: 200 # choosing among n ready jobs takes n x n steps
max-jobs-per-timespan: 100000/1s
rerun-incomplete: true
