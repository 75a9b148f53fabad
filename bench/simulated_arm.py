"""A seven-joint arm in MuJoCo, under a controller that knows nothing of it but a learner."""

from dataclasses import dataclass

import mujoco
import numpy as np

RATE = 500  # Hz
JOINTS = 7
HOME = np.array([0, 0.5, 0, 1.1, 0, -0.6, 0])  # rad
STIFFNESS = np.array([150, 250, 100, 120, 25, 25, 10])  # N m / rad
DAMPING = np.array([18, 28, 10, 11, 2, 2, 0.8])  # N m s / rad
TORQUE_LIMITS = np.array([200, 200, 120, 120, 60, 40, 40])  # N m
# The noise of the measured angles, velocities, accelerations and torques.
SENSOR_NOISE = np.repeat([1e-4, 2e-3, 0.05, 0.05], JOINTS)

LENGTHS = [0.2, 0.24, 0.18, 0.2, 0.2, 0.14, 0.1]  # m
MASSES = [4.5, 4.5, 3.2, 3, 2.2, 1.6, 0.6]  # kg
# A joint's gears, by its size: rotor inertia, viscous friction and dry friction.
GEARS = [(0.45, 1.2, 1.2)] * 2 + [(0.2, 0.7, 0.8)] * 2 + [(0.06, 0.2, 0.25)] * 3
GRIPPER = 0.05  # kg


def build_arm():
    spec = mujoco.MjSpec()
    spec.option.timestep = 1 / RATE
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.disableflags = mujoco.mjtDisableBit.mjDSBL_CONTACT
    link, offset = spec.worldbody, 0
    for i, (length, mass) in enumerate(zip(LENGTHS, MASSES, strict=True)):
        link = link.add_body(pos=[0, 0, offset])
        link.add_joint(axis=[0, 1, 0] if i % 2 else [0, 0, 1])
        link.add_geom(pos=[0.01, 0.02, length / 2], size=[0.09, 0, 0], mass=mass)
        offset = length
    link.add_body(name="hand", pos=[0, 0.04, offset]).add_geom(size=[0.03, 0, 0], mass=GRIPPER)
    arm = spec.compile()
    arm.dof_armature, arm.dof_damping, arm.dof_frictionloss = np.transpose(GEARS)
    return arm


def plan(seconds, seed, period=None):
    """Angles, velocities and accelerations, a row a tick: three sines a joint."""
    rng = np.random.default_rng(seed)
    rates = rng.uniform(0.5, 3, (JOINTS, 3))
    if period:
        rates = np.ceil(rates * period / (2 * np.pi)) * 2 * np.pi / period
    times = np.arange(round(seconds * RATE)) / RATE
    phases = rates * times[:, None, None] + rng.uniform(0, 2 * np.pi, rates.shape)
    sine, cosine = 0.25 * np.sin(phases), 0.25 * np.cos(phases)
    motion = np.hstack([sine, rates * cosine, -(rates**2) * sine]).sum(axis=2)
    motion[:, :JOINTS] += HOME
    return motion


@dataclass
class Log:
    """A row a tick."""

    errors: np.ndarray
    commands: np.ndarray

    def milliradians(self, start=0, end=None):
        errors = self.errors[round(start * RATE) : end and round(end * RATE)]
        return 1e3 * float(np.sqrt(np.mean(errors**2)))


class Robot:
    """The arm, its controller and its sensors."""

    def __init__(self, start, seed, arm=None, cutoff=None):
        """With a cutoff in Hz, velocity and acceleration are low-passed differences, and lag."""
        self.cutoff = cutoff
        self.filtered = np.r_[start[JOINTS : 2 * JOINTS], np.zeros(JOINTS)]
        self.arm = arm or build_arm()
        self.state = mujoco.MjData(self.arm)
        self.state.qpos, self.state.qvel = start[:JOINTS], start[JOINTS : 2 * JOINTS]
        self.rng = np.random.default_rng(seed)
        self.hand = self.arm.nbody - 1

    def follow(self, motion, command=None, learn=None, load=0):
        """`command(wanted)` adds to the feedback, and `learn(measured, torque)` gets each tick.

        `load` is in kilograms: one number, or one a tick.
        """
        log = Log(np.zeros((len(motion), JOINTS)), np.zeros((len(motion), JOINTS)))
        noise = self.rng.normal(0, SENSOR_NOISE, (len(motion), 4 * JOINTS))
        masses = GRIPPER + np.broadcast_to(load, len(motion))
        angles, velocities = self.state.qpos, self.state.qvel
        for tick, wanted in enumerate(motion):
            self.arm.body_mass[self.hand] = masses[tick]
            if command:
                log.commands[tick] = command(wanted)
            log.errors[tick] = wanted[:JOINTS] - angles
            lag = wanted[JOINTS : 2 * JOINTS] - velocities
            torque = log.commands[tick] + STIFFNESS * log.errors[tick] + DAMPING * lag
            torque = np.minimum(np.maximum(torque, -TORQUE_LIMITS), TORQUE_LIMITS)
            before = angles.copy(), velocities.copy()
            self.state.qfrc_applied = torque
            mujoco.mj_step(self.arm, self.state)
            if learn:
                sensed = np.concatenate([*before, (velocities - before[1]) * RATE, torque])
                if self.cutoff:
                    sensed[JOINTS:-JOINTS] = self.low_pass(before[1])
                sensed += noise[tick]
                learn(sensed[:-JOINTS], sensed[-JOINTS:])
        return log

    def low_pass(self, velocities):
        gain = 1 - np.exp(-2 * np.pi * self.cutoff / RATE)
        step = gain * (velocities - self.filtered[:JOINTS])
        self.filtered += np.concatenate([step, gain * (step * RATE - self.filtered[JOINTS:])])
        return self.filtered

    def true_torques(self, motion):
        """The inverse dynamics at each row, with the present load."""
        state, torques = mujoco.MjData(self.arm), []
        for row in motion:
            state.qpos, state.qvel, state.qacc = row.reshape(3, JOINTS)
            mujoco.mj_inverse(self.arm, state)
            torques.append(state.qfrc_inverse.copy())
        return np.array(torques)

    def inertia(self, angles):
        state, columns = mujoco.MjData(self.arm), np.empty((JOINTS, JOINTS))
        state.qpos = angles
        mujoco.mj_forward(self.arm, state)
        for column, unit in zip(columns, np.eye(JOINTS), strict=True):
            mujoco.mj_mulM(self.arm, state, column, unit)
        return columns
