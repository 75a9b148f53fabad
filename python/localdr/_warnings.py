"""The package's own warnings."""


class ExtrapolationWarning(UserWarning):
    """Some predictions are guesses: rows are far from the training data, or lack a key input."""


class DataWarning(UserWarning):
    """Some training values looked like gross errors, and were set aside."""
