"""The four local regression methods."""

from localdr._local_estimator import FactorEstimator, LocalRegressor


class LWPLS(LocalRegressor):
    """Locally weighted partial least squares: a PLS model fitted around each query.

    Parameters
    ----------
    n_components : int, float or "auto"
        A count; or a fraction in (0, 1), for the fewest components that explain that share of each
        query's local input variance; or "auto", for one count chosen by held-out error, with
        how much to lean on the global model. It is capped per query at the local rank.
    n_neighbors : int or None
        The rows that take part; None for all. Rows tied with the last neighbour all count.
    kernel : {"tricube", "gaussian", "kim", "lesnoff", "uniform"}
        How distance becomes weight.
    bandwidth : float, optional
        The kernel's width. Larger values weigh the neighbours more evenly.
    metric : {"euclidean", "correlation", "pls", "pca"} or array-like
        "pls" and "pca" are the Mahalanobis distance on global scores. A positive semi-definite
        matrix D gives d² = (x − q)ᵀ D (x − q) in the original units.
    metric_components : int
        The global scores of the "pls" and "pca" metrics.
    scale : "auto" or bool
        Divide the columns of X and y by their training standard deviations. "auto" does so unless
        the rows are spectra that do better without. Results are always in the original units.
    extrapolation : {"fallback", "linear"}
        "fallback" leans on a global model where a query is outside its neighbours' range, and
        holds back what the training rows do not bear out. "linear" is the bare local model.
    max_samples : int, optional
        Keep only this many of the newest rows.
    half_life : float, optional
        Halve a row's weight each time this many newer rows have arrived.
    outliers : {"auto", "keep"}
        "auto" treats gross errors as missing, in training rows and in queries, and issues a
        `DataWarning`. "keep" is plain least squares.
    preprocess : list of steps, optional
        From `localdr.preprocess`. They are applied to every row, and saved with the model.
        Coefficients stay in the units of the raw columns.
    n_jobs : int or None
        Threads. -1 is the cores that this process may use, limited by ``OMP_NUM_THREADS``.
    verbose : bool
        Show a progress bar on long calls.

    Attributes
    ----------
    n_components_ : int or None
    global_weight_ : float
        The global model's share of each prediction. It is 0 unless the count was "auto".
    scale_ : bool
    n_samples_fit_ : int
    outliers_ : list of Outlier
        The values that were set aside.
    groups_ : ndarray of int
        For each row, the group that was given or found.
    wavelengths_ : ndarray or None
        The column labels, if they are numbers.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        If X was a frame with string column names.

    Examples
    --------
    >>> from localdr import LWPLS
    >>> from localdr.datasets import load_tecator
    >>> meat = load_tecator()
    >>> LWPLS().fit(meat.X_train, meat.y_train).score(meat.X_test, meat.y_test) > 0.97
    True
    """

    _method = "pls"


class LWPCR(LocalRegressor):
    """Locally weighted principal component regression. The parameters are those of `LWPLS`.

    It chooses its components without looking at y, so it needs more of them than PLS.

    Examples
    --------
    >>> from localdr import LWPCR
    >>> LWPCR(1).fit([[0, 0], [1, 1], [2, 2]], [1, 3, 5]).predict([[1.5, 1.5]]).round(6)
    array([4.])
    """

    _method = "pcr"


class LWPCA(LocalRegressor):
    """Locally weighted PCA of inputs and outputs together. The parameters are those of `LWPLS`.

    It suits equal noise on every column, and degrades sharply with too many components.

    Examples
    --------
    >>> from localdr import LWPCA
    >>> LWPCA(1).fit([[0, 0], [1, 1], [2, 2]], [1, 3, 5]).predict([[1.5, 1.5]]).round(6)
    array([4.])
    """

    _method = "pca"


class LWFA(FactorEstimator, LocalRegressor):
    """Locally weighted factor analysis, by EM. It allows each column its own noise.

    Parameters
    ----------
    max_iter : int
        The most EM steps for one local model.
    tol : float
        Stop once the log-likelihood per unit weight gains less than this.

    The other parameters are those of `LWPLS`.

    Attributes
    ----------
    n_iter_ : int
        The most EM steps that a local model took during `fit`.

    Examples
    --------
    >>> from localdr import LWFA
    >>> LWFA(1).fit([[0, 0], [1, 1], [2, 2]], [1, 3, 5]).predict([[1.5, 1.5]]).round(6)
    array([4.])
    """

    _method = "fa"
