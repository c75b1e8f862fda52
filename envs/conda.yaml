# For `--sdm conda`. The Snakefile sets NARRATIVE_LAYERS_ENVS to this folder.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r ${NARRATIVE_LAYERS_ENVS}/requirements.txt
