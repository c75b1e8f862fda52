"""The libraries that warm_start.py imports once, for all the runs that it forks."""

import atexit
import gc
import importlib
import os
import sys

LIBRARIES = [
    "pytest",  # a fork imports the main script again
    "snakemake.cli",
    "snakemake.report.html_reporter",
    "snakemake_executor_plugin_slurm",
    "smart_open",
    "openai.resources.chat",
    "h5py",
    "pandas",
    "scipy.optimize",
    "scipy.sparse.csgraph",
    "scipy.spatial.distance",
    "fontTools.subset",
    "matplotlib.backends.backend_agg",
    "matplotlib.backends.backend_pdf",
    "matplotlib.figure",
    "transformers.models.auto.modeling_auto",
    "transformers.models.auto.tokenization_auto",
    "transformers.models.bert.modeling_bert",
]

# models/loading.py does this before transformers reads a model's code, so here it comes first too.
os.environ["USE_HUB_KERNELS"] = "0"
sys.modules["kernels"] = None

gc.disable()
for library in LIBRARIES:
    importlib.import_module(library)
gc.freeze()  # or collecting garbage would make each fork copy the shared memory
gc.enable()
atexit.register(gc.unfreeze)  # or torch's extensions report a leak
