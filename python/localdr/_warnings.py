"""The package's own warnings."""


class ExtrapolationWarning(UserWarning):
    """Some predictions are guesses: rows are far from the training data, or lack a key input."""


class BranchWarning(UserWarning):
    """The data forks, so the order along one curve is not an order of progress."""


class DataWarning(UserWarning):
    """Some training values looked like gross errors, and were set aside."""
