"""Redraws report.png: the example's report as Chromium shows it, cut into two columns."""

import os
import runpy
import subprocess
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image

WIDTH, HEIGHT = 900, 3400
RULE_COLOR = np.array([0x00, 0x72, 0xB2]) / 255  # of the line under each heading
HEADING_HEIGHT = 40

folder = Path(__file__).resolve().parent
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    runpy.run_path(str(folder.parent / "examples" / "report.py"))
    options = ["--headless", "--hide-scrollbars", f"--window-size={WIDTH},{HEIGHT}"]
    subprocess.run(["chromium", *options, "--screenshot=page.png", "fat.html"], check=True)
    page = plt.imread("page.png")[..., :3]
    os.chdir(folder)

is_rule = np.isclose(page, RULE_COLOR, atol=0.01).all(axis=2).mean(axis=1) > 0.85
sections = np.flatnonzero(np.diff(is_rule.astype(int)) > 0) - HEADING_HEIGHT
# The second column starts at the new rows, and ends before the list of members.
columns = page[: sections[2]], page[sections[2] : sections[4]]
height = max(map(len, columns))
padded = [np.pad(c, [(0, height - len(c)), (0, 0), (0, 0)], constant_values=1) for c in columns]
picture = Image.fromarray((255 * np.hstack(padded)).round().astype(np.uint8))
picture.quantize(256).save(folder / "report.png")  # a third of the size
