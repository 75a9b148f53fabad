"""The four methods. Each takes centred X and Y whose rows carry √w, with Σw = 1.

Each returns the slopes (inputs × outputs), and R and P, with which x has the scores t = xR and the
reconstruction tPᵀ.
"""

import numpy as np


def pls_weights(X, Y, k):
    X, Y = X.copy(), Y.copy()
    U, P, B, variances = [], [], [], []
    for _ in range(k):
        u = np.linalg.svd(X.T @ Y, full_matrices=False)[0][:, 0]
        s = X @ u
        b, p = Y.T @ s / (s @ s), X.T @ s / (s @ s)
        Y -= np.outer(s, b)
        X -= np.outer(s, p)
        U.append(u), P.append(p), B.append(b), variances.append(s @ s)
    return np.transpose(U), np.transpose(P), np.array(B), np.array(variances)


def pls(X, Y, k):
    U, P, B, _ = pls_weights(X, Y, k)
    R = U @ np.linalg.inv(P.T @ U)
    return R @ B, R, P


def vip(X, Y, k):
    U, _, B, variances = pls_weights(X, Y, k)
    explained = variances * (B**2).sum(axis=1)
    return np.sqrt(X.shape[1] * U**2 @ explained / explained.sum())


def pcr(X, Y, k):
    U = np.linalg.svd(X, full_matrices=False)[2][:k].T
    return U @ np.linalg.lstsq(X @ U, Y, rcond=None)[0], U, U


def pca(X, Y, k):
    Z = np.c_[X, Y]
    axes = np.linalg.svd(np.linalg.qr(Z, mode="r"))[2].T
    Ux = axes[: X.shape[1], :k]
    Vx, Vy = np.split(axes[:, k:], [X.shape[1]])
    # Ux Uyᵀ (I − Uy Uyᵀ)⁻¹ through the other axes V, since that difference cancels.
    return -Vx @ Vy.T @ np.linalg.inv(Vy @ Vy.T), np.linalg.pinv(Ux).T, Ux


def factor_model(C, k):
    """Rubin and Thayer's EM, from principal components, until nothing moves."""
    values, vectors = np.linalg.eigh(C)
    U = vectors[:, -k:] * np.sqrt(values[-k:] / 2)
    noise = np.diag(C - U @ U.T)
    for _ in range(20_000):
        B = np.linalg.solve(U @ U.T + np.diag(noise), U).T
        U = C @ B.T @ np.linalg.inv(np.eye(k) - B @ U + B @ C @ B.T)
        before, noise = noise, np.diag(C - U @ B @ C)
        if np.abs(noise / before - 1).max() < 1e-7:
            break
    return U, noise


def fa(X, Y, k):
    Z, p = np.c_[X, Y], X.shape[1]
    U, noise = factor_model(Z.T @ Z, k)
    covariance = U @ U.T + np.diag(noise)
    R = np.linalg.solve(covariance[:p, :p], U[:p])
    return np.linalg.solve(covariance[:p, :p], covariance[:p, p:]), R, U[:p]


METHODS = {"pls": pls, "pcr": pcr, "pca": pca, "fa": fa}


def center(X, Y, w):
    """The weighted means, and the rows in the form that the methods take."""
    w = w / w.sum()
    root = np.sqrt(w)[:, None]
    return w @ X, w @ Y, root * (X - w @ X), root * (Y - w @ Y)
