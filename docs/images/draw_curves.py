"""Redraws the pictures of the pages on curves, by running their examples in this folder."""

import os
import runpy
from pathlib import Path

folder = Path(__file__).resolve().parent
os.chdir(folder)
for example in ("spiral.py", "certainty.py", "tree.py", "two_blocks.py"):
    runpy.run_path(str(folder.parent / "examples" / example))
