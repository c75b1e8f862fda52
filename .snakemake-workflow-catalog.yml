usage:
  mandatory-flags:
    desc: >-
      First install the Python package from the tag that you deploy, on Python 3.14, with
      `uv pip install git+URL@TAG`. The rules import it.
    flags: ""
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
