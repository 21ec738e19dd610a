"""Prints the label of each window that a `load.py` gives, as JSON."""

import json
import runpy
import sys

built = runpy.run_path(sys.argv[1])
print(json.dumps([built["LABELS"][label] for _, label in built["load"]()]))
