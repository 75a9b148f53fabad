"""Regression and curves for data that is high-dimensional overall but low-dimensional locally."""

from localdr import datasets, preprocess
from localdr._auto import AutoLWPLS, StackMember
from localdr._build import build_config, get_cmake_dir
from localdr._classifier import LWPLSClassifier
from localdr._curve import Curve
from localdr._diagnosis import Diagnosis, Neighbors, local_dimension
from localdr._loading import load
from localdr._local_model import LocalModel, fit_weighted
from localdr._online import OnlineLWPLS
from localdr._principal_curve import PrincipalCurve
from localdr._principal_tree import PrincipalTree, TreeResamples
from localdr._reciprocal_curves import ReciprocalCurves
from localdr._regressors import LWFA, LWPCA, LWPCR, LWPLS
from localdr._screening import Outlier
from localdr._validation import Validation, validate
from localdr._warnings import BranchWarning, DataWarning, ExtrapolationWarning

__version__: str = build_config()["version"]

__all__ = [
    "LWFA",
    "LWPCA",
    "LWPCR",
    "LWPLS",
    "AutoLWPLS",
    "BranchWarning",
    "Curve",
    "DataWarning",
    "Diagnosis",
    "ExtrapolationWarning",
    "LWPLSClassifier",
    "LocalModel",
    "Neighbors",
    "OnlineLWPLS",
    "Outlier",
    "PrincipalCurve",
    "PrincipalTree",
    "ReciprocalCurves",
    "StackMember",
    "TreeResamples",
    "Validation",
    "build_config",
    "datasets",
    "fit_weighted",
    "get_cmake_dir",
    "load",
    "local_dimension",
    "preprocess",
    "validate",
]
