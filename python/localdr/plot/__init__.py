"""Plots of fitted models. They need matplotlib, which the ``plot`` extra installs."""

__all__: list[str] = []
