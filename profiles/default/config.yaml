# Read by every run from this folder, beneath any --profile. A thousand tiny rewrite jobs take
# seconds with these settings and minutes without. Cores and resources belong elsewhere.
force-use-threads: true
scheduler: greedy
scheduler-subsample: 200 # choosing among n ready jobs takes n x n steps
max-jobs-per-timespan: 100000/1s
rerun-incomplete: true
