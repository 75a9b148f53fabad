"""The package's own warnings."""


class ExtrapolationWarning(UserWarning):
    """Some rows lie far outside the training data, so their predictions are guesses."""
