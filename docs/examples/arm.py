"""A simulated two-link arm learns its inverse dynamics at 1 kHz. Draws arm.png, or the given file.

It follows a motion that never repeats, and the controller knows nothing of the arm.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np

from localdr import OnlineLWPLS

PERIOD = 1e-3  # s
SECONDS = 60
STIFFNESS = 100  # N m / rad
DAMPING = 15  # N m s / rad
TORQUE_NOISE = 0.05  # N m


def accelerate(angle, velocity, torque):
    """Two links in a vertical plane, with friction in the joints."""
    cosine = np.cos(angle[1])
    inertia = [[1.7 + cosine, 0.4 + cosine / 2], [0.4 + cosine / 2, 0.4]]
    products = np.array([-velocity[1] * (2 * velocity[0] + velocity[1]), velocity[0] ** 2])
    coriolis = np.sin(angle[1]) / 2 * products
    gravity = np.array([15 * np.cos(angle[0]), 0]) + 5 * np.cos(angle.sum())
    friction = 0.5 * velocity + 0.5 * np.tanh(5 * velocity)
    return np.linalg.solve(inertia, torque - coriolis - gravity - friction)


def desired_motion(times):
    """Angles, velocities and accelerations: two sines a joint, without a common period."""
    rate = np.sqrt([[1, 7], [2, 11]])
    phase = rate * times[:, None, None]
    sine, cosine = 0.5 * np.sin(phase), 0.5 * np.cos(phase)
    return np.hstack([sine, rate * cosine, -(rate**2) * sine]).sum(axis=2)


def tracking_errors(model):
    """The root mean square error of the angles in each second. `model` may be None."""
    plan = desired_motion(np.arange(0, SECONDS, PERIOD))
    angle, velocity = plan[0, :2], plan[0, 2:4]
    rng = np.random.default_rng(0)
    errors = []
    for desired in plan:
        errors.append(desired[:2] - angle)
        torque = STIFFNESS * errors[-1] + DAMPING * (desired[2:4] - velocity)
        if model is not None:
            torque += model.feedforward(desired)

        acceleration = accelerate(angle, velocity, torque)
        if model is not None:
            measured = np.concatenate([angle, velocity, acceleration])
            model.update(measured, rng.normal(torque, TORQUE_NOISE))
        velocity = velocity + PERIOD * acceleration
        angle = angle + PERIOD * velocity
    return np.sqrt(np.mean(np.reshape(errors, (SECONDS, -1)) ** 2, axis=1))


figure, ax = plt.subplots(figsize=(6.5, 3.4), layout="constrained")
for label, model in {"Feedback alone": None, "With OnlineLWPLS": OnlineLWPLS()}.items():
    errors = 1e3 * tracking_errors(model)
    ax.semilogy(np.arange(SECONDS) + 1, errors, label=label)
    print(f"{label}: {np.sqrt(np.mean(errors[-10:] ** 2)):.1f} mrad in the last 10 s")
ax.set(xlabel="Time (s)", ylabel="Tracking error (mrad)", xlim=(0, SECONDS))
ax.legend(loc="center right")
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "arm.png", dpi=110)
