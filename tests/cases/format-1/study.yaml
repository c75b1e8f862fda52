# The replies and corpus beside this were made by release 0.1.1, against a scripted server. It ran
# once with max_tokens 100, then with these settings. The texts are model-written.
study: old
narratives:
- name: ferry
  file: ferry.txt
- name: mill
  file: mill.txt
authors:
- name: london
  style: Jack London
repeats: 2
rewriter:
  model: scripted
  base_url: http://127.0.0.1:34369/v1
  prompt: prompt.txt
  system_prompt: system.txt
  concurrency: 1
