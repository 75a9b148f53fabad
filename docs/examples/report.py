"""Write fat.html, the report on a calibration whose data has a few faults."""

import numpy as np
import pandas as pd

import localdr

meat = localdr.datasets.load_tecator()
channels = [f"{nm:.1f} nm" for nm in meat.wavelengths]
X = pd.DataFrame(meat.X_train, [f"C-{i}" for i in range(172)], channels)
fat = pd.Series(meat.y_train, X.index, name="fat (%)")
new = pd.DataFrame(meat.X_test, [f"V-{i}" for i in range(43)], channels)

fat["C-30"] *= 10  # a slipped decimal point
X.loc["C-50", channels[60]] += 0.1  # a spike
new.loc["V-20", channels[40:60]] += 0.05 * np.hanning(20)  # an adulterant

model = localdr.AutoLWPLS().fit(X, fat)
localdr.report(model, new, meat.y_test).save("fat.html")
