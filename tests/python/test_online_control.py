"""OnlineLWPLS when the world changes or a sensor fails, in a stream and in a control loop."""

import copy
import math
import pickle

import numpy as np
import pandas as pd
import pytest

from localdr import OnlineLWPLS, load
from saved_models import COLUMNS, FOLDER


def truth(X):
    return np.sin(2 * X[:, 0]) * X[:, 1] + X[:, 2] / 2


def stream(rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1.5, 1.5, (rows, 3))
    return X, rng.normal(truth(X), 0.05)


X, y = stream(3000, 0)
LATER_X, LATER_Y = stream(3000, 1)
QUERIES = stream(500, 2)[0]


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def error(model, expected=truth):
    return rms(model.predict(QUERIES) - expected(QUERIES))


@pytest.fixture(scope="module")
def learned():
    return OnlineLWPLS().fit(X, y)


@pytest.fixture
def model(learned):
    return copy.deepcopy(learned)


def commands_while_learning(model, inputs, outputs):
    commands = []
    for x, target in zip(inputs, outputs, strict=True):
        commands.append(model.feedforward(x))
        model.update(x, target)
    return np.array(commands)


# The command


def test_the_command_fades_in_from_zero_to_the_prediction():
    model = OnlineLWPLS()
    assert model.feedforward(X[0]) == 0
    x, shares = [0.7, 1, 1], []
    for rows in np.split(np.arange(2000), 20):
        model.partial_fit(X[rows], y[rows])
        shares.append(model.feedforward(x) / model.predict([x])[0])
    assert shares[0] < 0.02
    assert 0 <= np.diff(shares).min() <= np.diff(shares).max() < 0.1
    assert shares[-1] == 1


def test_the_command_stays_near_the_outputs_seen():
    inputs = np.r_[X, LATER_X]
    model = OnlineLWPLS().fit(inputs, np.c_[inputs[:, 0], -inputs[:, 0]])
    assert model.predict([[100, 0, 0]])[0, 0] > 2
    np.testing.assert_allclose(model.feedforward([100, 0, 0]), [1.8, -1.8], atol=0.01)


def test_the_last_readings_correct_the_command_by_a_bounded_share():
    """The readings drift away from the model too briefly to be learned, as under a new load."""
    inputs, outputs = sweep(6030)
    model = OnlineLWPLS().partial_fit(inputs[:6000], outputs[:6000])
    drift = np.minimum(1, np.arange(30) / 10)[:, None]
    model.partial_fit(inputs[6000:], outputs[6000:] + 2 * drift)
    share = (model.feedforward(inputs[-1]) - model.predict(inputs[-1:])[0]) / 2
    assert 0.7 < share[0] < 0.9
    elsewhere = -inputs[-1] + [0, 1]
    assert (model.feedforward(elsewhere) == model.predict([elsewhere])[0]).all()


# Glitches


@pytest.mark.parametrize("start", [300, 2500])
@pytest.mark.parametrize("length", [1, 40, 2500])
@pytest.mark.parametrize("kind", ["code", "garbage"])
def test_a_failed_sensor_is_never_commanded_and_leaves_no_trace(start, length, kind, learned):
    readings = np.random.default_rng(0).normal(0, 1e6, length)
    if kind == "code":
        readings[:] = -9999
    model = OnlineLWPLS().fit(X[:start], y[:start])
    commands = commands_while_learning(
        model, np.r_[LATER_X[:length], X[start:]], np.r_[readings, y[start:]]
    )
    assert np.abs(commands).max() < 1.3 * np.abs(y).max()
    assert error(model) < 1.3 * error(learned)


@pytest.mark.parametrize("rows", [slice(3, 4), slice(0, 40)])
def test_a_sensor_that_starts_with_garbage_is_never_commanded(rows):
    readings = y[:300].copy()
    readings[rows] = 1e9
    assert np.abs(commands_while_learning(OnlineLWPLS(), X[:300], readings)).max() < 1


def test_a_spike_soon_after_a_change_is_skipped(model):
    model.partial_fit(LATER_X[:80], LATER_Y[:80] + 3)
    skipped = model.n_skipped_
    model.update(LATER_X[80], LATER_Y[80] + 18)
    assert (model.n_changes_, model.n_skipped_) == (1, skipped + 1)


def test_a_short_glitch_is_counted_and_never_predicted(model):
    assert (model.n_skipped_, model.n_changes_) == (0, 0)
    for i, x in enumerate(LATER_X[:200]):
        assert abs(model.update(x, -9999 if i < 40 else LATER_Y[i])) < 3
    assert 40 <= model.n_skipped_ <= 50
    assert model.n_changes_ == 0


def test_a_code_is_not_believed_however_often_it_comes(model, learned):
    failed = np.random.default_rng(0).random(len(LATER_Y)) < 0.05
    model.partial_fit(LATER_X, np.where(failed, -9999, LATER_Y))
    assert model.n_skipped_ == failed.sum()
    assert error(model) < error(learned)


def sweep(rows):
    t = np.arange(rows) / 200
    inputs = np.c_[np.sin(t), np.cos(1.7 * t)]
    return inputs, np.c_[3 * inputs[:, 0] + inputs[:, 1] ** 2, inputs.prod(axis=1)]


def assert_glitches_do_no_harm(inputs, outputs, glitches):
    """The glitches are added to the first output, and NaN stands for a code."""
    readings = np.random.default_rng(1).normal(outputs, 0.02)
    readings[:, 0] = np.where(np.isnan(glitches), -9999, readings[:, 0] + glitches)
    model = OnlineLWPLS().fit(inputs[:1], readings[:1])
    commands = commands_while_learning(model, inputs[1:], readings[1:])
    assert (np.abs(commands).max(axis=0) < 1.2 * np.abs(outputs).max(axis=0)).all()
    assert rms((commands - outputs[1:])[-500:]) < 0.05


@pytest.mark.parametrize("kind", ["spike", "offset", "code", "ringing"])
@pytest.mark.parametrize(("rate", "start"), [(0.001, 0), (0.03, 2000), (0.1, 0), (0.25, 2000)])
@pytest.mark.parametrize("shuffled", [False, True])
def test_scattered_glitches_are_never_commanded_at_any_rate(kind, rate, start, shuffled):
    rng = np.random.default_rng(0)
    inputs, outputs = sweep(6000)
    rows = rng.permutation(6000) if shuffled else np.arange(6000)
    hit = np.zeros(6000, bool)
    hit[start:4000] = rng.random(4000 - start) < (rate / 10 if kind == "ringing" else rate)
    sizes = {"offset": 500, "code": np.nan}.get(kind, rng.normal(0, 1000, 6000))
    glitches = np.where(hit, sizes, 0)
    if kind == "ringing":
        glitches = np.convolve(glitches, 0.6 ** np.arange(20))[:6000]
    assert_glitches_do_no_harm(inputs[rows], outputs[rows], glitches)


def test_a_code_is_not_believed_even_if_it_keeps_to_one_place():
    inputs, outputs = np.hsplit(np.random.default_rng(0).permutation(np.hstack(sweep(6000))), 2)
    assert_glitches_do_no_harm(inputs, outputs, np.where(inputs[:, 0] > 0.99, np.nan, 0))


@pytest.mark.parametrize("seed", range(8))
def test_a_change_amid_spikes_is_learned_and_commanded(seed, model, learned):
    rng = np.random.default_rng(seed)
    spikes = (rng.random(3000) < 0.1) * rng.normal(0, 1e4, 3000)
    model.partial_fit(LATER_X, LATER_Y + 3 + spikes)
    commands = [model.feedforward(x) for x in QUERIES]
    assert rms(commands - truth(QUERIES) - 3) < 4 * error(learned)


def test_a_far_larger_gain_is_not_taken_for_spikes(model):
    model.partial_fit(LATER_X, 1000 * LATER_Y)
    assert error(model, lambda X: 1000 * truth(X)) < 100


@pytest.mark.parametrize(("share", "spike_rate"), [(0.02, 0), (0.02, 0.03), (0.25, 0)])
def test_an_event_that_begins_late_is_learned_even_amid_glitches(share, spike_rate):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(8000, 4))
    reach = inputs.sum(axis=1)
    event = reach > np.quantile(reach, 1 - share)
    added = 50 * event + (rng.random(8000) < spike_rate) * rng.normal(0, 1e5, 8000)
    added[:1000] = 0
    predicted = (
        OnlineLWPLS().fit(inputs, rng.normal(inputs[:, 0] / 10 + added, 0.02)).predict(inputs)
    )
    assert 35 < np.median(predicted[event]) < 55
    assert np.abs(predicted).max() < 100


def test_a_rare_switch_of_the_output_is_no_code():
    on = X[:, 0] > 1.45
    assert OnlineLWPLS().fit(X, on.astype(float)).n_skipped_ < on.sum() / 3


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_event_is_learned_where_it_happens(seed):
    rng = np.random.default_rng(seed)
    inputs = rng.normal(size=(5000, 2))
    event = inputs[:, 0] > np.quantile(inputs[:, 0], 0.995)
    model = OnlineLWPLS().fit(inputs, rng.normal(5 * event, 0.01))
    mean, std = model.predict(inputs, return_std=True)
    assert np.median(np.abs(mean - 5)[event] / std[event]) < 3
    assert np.median(std[~event]) < 0.02


@pytest.mark.parametrize("force", [5, 500])
def test_a_contact_that_keeps_coming_is_learned(force):
    t = np.arange(20_000) / 100
    inputs = np.c_[np.sin(t), np.cos(t), np.sin(2**0.5 * t), np.cos(2**0.5 * t)]
    contact = inputs[:, 0] > 0.99
    forces = np.random.default_rng(0).normal(inputs[:, 2] / 10 + force * contact, 0.02)
    predicted = OnlineLWPLS().partial_fit(inputs[:16_000], forces[:16_000]).predict(inputs[16_000:])
    assert np.median(predicted[contact[16_000:]]) > 0.7 * force


# Changes


@pytest.mark.parametrize(("factor", "offset"), [(-1, 0), (1, 2), (1, 1000)])
def test_a_change_is_learned_and_undone(factor, offset, model, learned):
    def changed(X):
        return factor * truth(X) + offset

    model.partial_fit(LATER_X, factor * LATER_Y + offset)
    assert model.n_changes_ == 1
    assert error(model, changed) < 4 * error(learned)
    assert model.feedforward(QUERIES[0]) == model.predict(QUERIES[:1])[0]
    steps = 1e-7 * np.eye(3)
    differences = (model.predict(QUERIES[0] + steps) - model.predict(QUERIES[0] - steps)) / 2e-7
    np.testing.assert_allclose(model.jacobian(QUERIES[0])[0], differences, atol=1e-4)

    model.partial_fit(X[:200], y[:200])
    assert model.n_changes_ == 2
    assert error(model) < 2 * error(learned)


def test_a_model_without_room_for_a_context_learns_a_change_in_place():
    model = OnlineLWPLS(max_fields=1, half_life=200).fit(X, y).partial_fit(LATER_X, LATER_Y + 1000)
    assert abs(model.predict(QUERIES).mean() - 1000) < 1


@pytest.mark.parametrize("version", ["v1", "v2", "v3"])
def test_a_saved_file_goes_on_learning(version):
    model = load(FOLDER / version / "online.ldr")
    inputs = pd.DataFrame(np.random.default_rng(1).standard_normal((3000, 3)), columns=COLUMNS)
    targets = np.sin(2 * inputs.to_numpy()[:, :2])
    fresh = OnlineLWPLS(**model.get_params()).fit(inputs, targets)
    bound = 1.5 * rms(fresh.predict(inputs) - targets)
    assert rms(model.partial_fit(inputs, targets).predict(inputs) - targets) < bound
    assert rms(model.partial_fit(inputs, targets + 5).predict(inputs) - targets - 5) < bound
    assert model.n_changes_ == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_denser_stream_teaches_no_less_and_is_no_change(seed):
    rng = np.random.default_rng(seed)
    phases = np.arange(60_000)[:, None] / 1000 * rng.uniform(1, 3, 3) + rng.uniform(0, 6, 3)
    inputs = 1.5 * np.sin(phases)
    targets = rng.normal(truth(inputs), 0.05)
    dense, thin = (OnlineLWPLS().partial_fit(inputs[::step], targets[::step]) for step in (2, 50))
    assert error(dense) < 1.2 * error(thin)
    assert dense.n_changes_ == 0


@pytest.mark.parametrize("seed", range(3))
def test_values_that_are_mostly_zero_are_no_glitches(seed):
    rng = np.random.default_rng(seed)
    dose = (rng.random(3000) < 0.03) * rng.lognormal(0, 1, 3000)
    model = OnlineLWPLS().fit(np.c_[X, dose], y + 10 * dose)
    effect = model.predict([[0, 0, 0, dose.max()]])[0] / dose.max()
    assert effect == pytest.approx(10, rel=0.05)
    claims = (rng.random(3000) < 0.1) * rng.gamma(2, 500, 3000)
    assert OnlineLWPLS().fit(X, claims).n_skipped_ < 0.1 * np.count_nonzero(claims)


# A control loop

RATE = 500
CYCLE = 4 * RATE


class Arm:
    """Two links in a vertical plane, with a load in the hand, on a motion that repeats."""

    def __init__(self, cutoff=None):
        """With a cutoff in Hz, the velocity and acceleration are read through low-pass filters."""
        self.cutoff = cutoff
        rates = np.array([[1, 3], [2, 1]]) * 2 * np.pi * RATE / CYCLE
        phases = rates * np.arange(CYCLE)[:, None, None] / RATE + [[0, 1], [2, 4]]
        sine, cosine = 0.3 * np.sin(phases), 0.3 * np.cos(phases)
        self.plan = np.hstack([sine, rates * cosine, -(rates**2) * sine]).sum(axis=2)
        self.angle, self.velocity = self.plan[0, :2], self.plan[0, 2:4]
        self.filtered = np.r_[self.velocity, 0, 0]
        self.tick = 0
        self.rng = np.random.default_rng(0)
        self.model = OnlineLWPLS()

    def accelerate(self, torque, load):
        (q1, q2), (v1, v2) = self.angle.tolist(), self.velocity.tolist()
        hand, sine, cosine = 1 + load / 2, math.sin(q2), math.cos(q2)
        m22 = 0.1 + 0.2 * hand
        m12 = 0.2 * hand * (1 + cosine)
        m11 = 1 + 0.4 * hand * (1 + cosine)
        forearm = 4 * hand * math.cos(q1 + q2)
        f1 = torque[0] + 0.2 * hand * sine * v2 * (2 * v1 + v2) - v1 / 2
        f1 -= (10 + 4 * hand) * math.cos(q1) + forearm
        f2 = torque[1] - 0.2 * hand * sine * v1**2 - v2 / 2 - forearm
        return np.array([m22 * f1 - m12 * f2, m11 * f2 - m12 * f1]) / (m11 * m22 - m12**2)

    def sense(self, acceleration):
        if self.cutoff is None:
            return np.concatenate([self.velocity, acceleration])
        gain = 1 - math.exp(-2 * math.pi * self.cutoff / RATE)
        step = gain * (self.velocity - self.filtered[:2])
        self.filtered += np.concatenate([step, gain * (step * RATE - self.filtered[2:])])
        return self.filtered

    def run(self, ticks, load=0, learning=True, reading=None):
        """The errors of the angles, in mrad. `load` may have one value a tick."""
        errors = np.empty((ticks, 2))
        noise = self.rng.normal(0, [1e-4, 1e-4, 2e-3, 2e-3, 0.05, 0.05, 0.05, 0.05], (ticks, 8))
        for i, kilograms in enumerate(np.broadcast_to(load, ticks).tolist()):
            wanted = self.plan[self.tick % CYCLE]
            errors[i] = wanted[:2] - self.angle
            feedback = 100 * errors[i] + 12 * (wanted[2:4] - self.velocity)
            torque = self.model.feedforward(wanted) + feedback
            acceleration = self.accelerate(torque.tolist(), kilograms)
            if learning:
                sensed = np.concatenate([self.angle, self.sense(acceleration), torque])
                sensed += noise[i]
                self.model.update(sensed[:6], sensed[6:] if reading is None else reading)
            self.velocity = self.velocity + acceleration / RATE
            self.angle = self.angle + self.velocity / RATE
            self.tick += 1
        return 1e3 * errors


@pytest.fixture(scope="module")
def practised():
    arm = Arm()
    arm.run(3 * CYCLE + 300)
    return arm


@pytest.fixture
def arm(practised):
    return copy.deepcopy(practised)


def test_switching_on_a_moving_arm_does_not_jolt_it():
    alone = Arm()
    alone.run(RATE, learning=False)
    helped = copy.deepcopy(alone)
    assert np.abs(helped.run(CYCLE)).max() < 1.25 * np.abs(alone.run(CYCLE, learning=False)).max()


@pytest.mark.parametrize("seconds", [0, 0.3, 2])
def test_an_arm_picks_up_a_load_and_puts_it_down(seconds, arm):
    """Feedback alone would let the load pull the arm about 100 mrad off its path."""
    assert arm.model.n_changes_ == 0
    taking = np.minimum(1, (np.arange(CYCLE) + 1) / (seconds * RATE + 1))
    arm.run(CYCLE, 2 * taking)
    assert rms(arm.run(CYCLE, 2)) < 6
    assert arm.model.n_changes_ >= 1
    arm.run(CYCLE, 2 * (1 - taking))
    assert rms(arm.run(CYCLE)) < 6


@pytest.mark.parametrize("cutoff", [5, 30])
def test_sensors_that_lag_do_not_make_an_arm_swing(cutoff):
    alone = np.abs(Arm().run(2 * CYCLE, learning=False)[CYCLE:]).max()
    assert np.abs(Arm(cutoff).run(4 * CYCLE)[2 * CYCLE :]).max() < alone / 10


def test_an_arm_that_starts_from_a_long_rest_is_not_jolted():
    rested = Arm()
    motion = rested.plan
    rested.plan = np.tile(np.r_[rested.angle, 0, 0, 0, 0], (CYCLE, 1))
    rested.velocity = np.zeros(2)
    rested.run(2 * CYCLE)
    rested.plan = motion
    alone = copy.deepcopy(rested)
    alone.model = OnlineLWPLS()
    assert np.abs(rested.run(CYCLE)).max() < np.abs(alone.run(CYCLE, learning=False)).max()


def test_a_frozen_model_keeps_an_arm_on_its_path(arm):
    alone = rms(Arm().run(2 * CYCLE, learning=False)[CYCLE:])
    assert rms(arm.run(2 * CYCLE, learning=False)) < alone / 10


def test_a_failed_torque_sensor_does_not_move_the_arm(arm):
    errors = np.r_[arm.run(400, reading=[-9999, -9999]), arm.run(CYCLE)]
    assert np.abs(errors).max() < 10


def test_saving_amid_a_change_changes_no_bit(arm):
    resumed = copy.deepcopy(arm)
    for _ in range(12):
        resumed.model = pickle.loads(pickle.dumps(resumed.model))
        assert (resumed.run(5, 2) == arm.run(5, 2)).all()
    assert pickle.dumps(resumed.model._model) == pickle.dumps(arm.model._model)
