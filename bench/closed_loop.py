"""OnlineLWPLS as the feed-forward term of a simulated arm, beside Fourier features.

    python bench/closed_loop.py [--seeds N] [--picture FILE]

OnlineLWPLS gets raw units and its defaults. Recursive least squares on random Fourier features is
given the mean and typical scales of the planned motion in advance, and the same fade-in.
"""

import argparse
import copy

import matplotlib.pyplot as plt
import numpy as np
from threadpoolctl import threadpool_limits

from common import print_table
from localdr import OnlineLWPLS
from online import FOURIER_FEATURES, RecursiveLeastSquares
from simulated_arm import JOINTS, RATE, Robot, plan

FADE_IN_SAMPLES = 1800
PERIOD = 6  # s
PICK_UP, PUT_DOWN, END = 20, 34, 48  # s
LOAD = 3  # kg
STILL_JOINTS = [3, 5]
CUTOFF = 5  # Hz
COPY_TICKS = RATE // 10
# Typical standard deviations of an angle, a velocity and an acceleration.
TYPICAL_SCALES = np.repeat([0.3, 0.6, 1.4], JOINTS)


class Fourier:
    def __init__(self, motion):
        self.mean, self.scale = motion.mean(axis=0), TYPICAL_SCALES
        self.model = RecursiveLeastSquares(3 * JOINTS, JOINTS, FOURIER_FEATURES)
        self.samples = 0

    def update(self, x, y):
        self.model.update((x - self.mean) / self.scale, y)
        self.samples += 1

    def feedforward(self, x):
        t = min(1, self.samples / FADE_IN_SAMPLES)
        return t * t * (3 - 2 * t) * self.model.predict((x - self.mean) / self.scale)


class FeedbackAlone:
    feedforward = update = None


class Copies:
    """Commands from a copy of the learner, which is renewed every `COPY_TICKS`."""

    def __init__(self, learner):
        self.learner, self.copy, self.ticks = learner, copy.deepcopy(learner), 0

    def update(self, x, y):
        self.learner.update(x, y)
        self.ticks += 1
        if self.ticks % COPY_TICKS == 0:
            self.copy = copy.deepcopy(self.learner)

    def feedforward(self, x):
        return self.copy.feedforward(x)


LEARNERS = {
    "Feedback alone": lambda motion: FeedbackAlone(),
    "Fourier RLS": Fourier,
    "OnlineLWPLS": lambda motion: OnlineLWPLS(),
}


def switch_on(make, seed):
    """The largest error, in mrad, when learning starts on an arm that is already moving."""
    motion = plan(5, seed)
    robot, learner = Robot(motion[0], seed), make(motion)
    robot.follow(motion[:RATE])
    log = robot.follow(motion[RATE:], learner.feedforward, learner.update)
    return {"Switched on while moving: the largest error": 1e3 * np.abs(log.errors).max()}


def roam(make, seed):
    motion = plan(40, seed)
    robot, learner = Robot(motion[0], seed), make(motion)
    learning = robot.follow(motion[: 30 * RATE], learner.feedforward, learner.update)
    frozen = robot.follow(motion[30 * RATE :], learner.feedforward)
    return {
        "A motion that never repeats, from 20 to 30 s": learning.milliradians(20),
        "The next 10 s, without learning": frozen.milliradians(),
    }


def carry(make, seed, handover=0.0, motion=None):
    """The load comes and goes over `handover` seconds."""
    motion = plan(END, seed, PERIOD) if motion is None else motion
    learner = make(motion)
    corners = [PICK_UP, PICK_UP + handover + 1 / RATE, PUT_DOWN, PUT_DOWN + handover + 1 / RATE]
    load = np.interp(np.arange(len(motion)) / RATE, corners, [0, LOAD, LOAD, 0])
    return Robot(motion[0], seed).follow(motion, learner.feedforward, learner.update, load)


def second_cycle(log, change):
    return log.milliradians(change + PERIOD, change + 2 * PERIOD)


def repeat(make, seed):
    sudden, gradual = carry(make, seed), carry(make, seed, handover=0.5)
    return {
        "A repeated motion, third cycle": sudden.milliradians(2 * PERIOD, 3 * PERIOD),
        f"{LOAD} kg picked up, first cycle": sudden.milliradians(PICK_UP, PICK_UP + PERIOD),
        "Second cycle": second_cycle(sudden, PICK_UP),
        "Put down, second cycle": second_cycle(sudden, PUT_DOWN),
        "Picked up over 0.5 s, second cycle": second_cycle(gradual, PICK_UP),
        "Put down over 0.5 s, second cycle": second_cycle(gradual, PUT_DOWN),
    }


def hold_still(make, seed):
    motion = plan(PUT_DOWN, seed).reshape(-1, 3, JOINTS)
    motion[:, 0, STILL_JOINTS] = motion[0, 0, STILL_JOINTS]
    motion[:, 1:, STILL_JOINTS] = 0
    log = carry(make, seed, motion=motion.reshape(len(motion), -1))
    title = f"Two joints hold still and the rest never repeat, 6 to 12 s after {LOAD} kg"
    return {title: second_cycle(log, PICK_UP)}


def lag(make, seed):
    motion = plan(20, seed)
    learner = make(motion)
    log = Robot(motion[0], seed, cutoff=CUTOFF).follow(motion, learner.feedforward, learner.update)
    title = f"Velocity and acceleration filtered at {CUTOFF} Hz: the largest error after 4 s"
    return {title: 1e3 * np.abs(log.errors[4 * RATE :]).max()}


def hand_copies(make, seed):
    def make_copies(motion):
        learner = make(motion)
        return Copies(learner) if learner.update else learner

    log = carry(make_copies, seed, motion=plan(PUT_DOWN, seed, PERIOD))
    return {
        "A copy every 100 ms: a repeated motion, third cycle": log.milliradians(
            2 * PERIOD, 3 * PERIOD
        ),
        f"The same with {LOAD} kg, second cycle": second_cycle(log, PICK_UP),
    }


def tracking_rows(seeds):
    for case in (switch_on, roam, repeat, hold_still, lag, hand_copies):
        results = [[case(make, seed) for seed in seeds] for make in LEARNERS.values()]
        for title in results[0][0]:
            yield [title, *(summary([run[title] for run in runs]) for runs in results)]


def estimate_rows(seeds):
    """At wanted states that are yet to come, after 30 s of a motion that never repeats."""
    for seed in seeds:
        motion = plan(40, seed)
        robot, model = Robot(motion[0], seed), OnlineLWPLS()
        robot.follow(motion[: 30 * RATE], model.feedforward, model.update)
        states = motion[30 * RATE :: 10]
        mean, std = model.predict(states, return_std=True)
        covered = np.abs(mean - robot.true_torques(states)) < 2 * std
        true = np.array([robot.inertia(state[:JOINTS]) for state in states])
        learned = np.array([model.jacobian(state)[:, 2 * JOINTS :] for state in states])
        errors = np.linalg.norm(learned - true, axis=(1, 2)) / np.linalg.norm(true, axis=(1, 2))
        definite = np.linalg.eigvalsh(learned + learned.transpose(0, 2, 1))[:, 0] > 0
        yield [seed, *(f"{x:.0%}" for x in (covered.mean(), np.median(errors), definite.mean()))]


def summary(values):
    return f"{np.median(values):.3g} ({max(values):.3g})"


def draw(path):
    figure, ax = plt.subplots(figsize=(7, 3.6), layout="constrained")
    bins_per_second = 4
    for (label, make), color in zip(LEARNERS.items(), ("0.55", "C1", "C0"), strict=True):
        errors = carry(make, 0).errors.reshape(END * bins_per_second, -1)
        times = (np.arange(len(errors)) + 0.5) / bins_per_second
        ax.semilogy(times, 1e3 * np.sqrt(np.mean(errors**2, axis=1)), color=color, label=label)
    ax.axvspan(PICK_UP, PUT_DOWN, color="0.93", zorder=0, label=f"Carrying {LOAD} kg")
    ax.set(xlabel="Time (s)", ylabel="Tracking error (mrad)", xlim=(0, END))
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=5, help="how many motions to try")
    parser.add_argument("--picture", help="draw the change of load to this file, and stop")
    arguments = parser.parse_args()
    seeds = range(arguments.seeds)
    with threadpool_limits(1):
        if arguments.picture:
            draw(arguments.picture)
            return
        header = ["Situation", *LEARNERS]
        print_table("Tracking error in mrad: median (worst)", header, tracking_rows(seeds))
        header = [
            "Seed",
            "Torques within 2 std",
            "Median error of the inertia",
            "Positive definite",
        ]
        print_table("The estimates", header, estimate_rows(seeds))


if __name__ == "__main__":
    main()
