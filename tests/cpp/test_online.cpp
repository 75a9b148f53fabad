// OnlineLWPLS through its public interface. tests/python/test_online.py tests what it learns.

#include <cmath>
#include <limits>
#include <localdr/online_lwpls.hpp>
#include <thread>

#include "allocations.hpp"
#include "check.hpp"

using namespace localdr;
using check::difference;
using check::random_matrix;

namespace {

constexpr Index kOutputs = 2;

struct Samples {
  Samples(Index rows, Index inputs, unsigned seed)
      : x(random_matrix(rows, inputs, seed)), y(0.05 * random_matrix(rows, kOutputs, seed + 1)) {
    const auto first = x.col(0).array();
    const auto last = x.col(inputs - 1).array();
    y.col(0).array() += (2 * first).sin() * last;
    y.col(1).array() += first.square() - last;
  }

  Matrix x;
  Matrix y;
};

// So small that it soon reuses fields.
OnlineOptions crowded(std::optional<double> half_life = {}) {
  OnlineOptions options;
  options.max_fields = 48;
  options.half_life = half_life;
  return options;
}

OnlineLWPLS trained(const Samples& samples, const OnlineOptions& options = crowded()) {
  OnlineLWPLS model(samples.x.cols(), kOutputs, options);
  model.partial_fit(samples.x, samples.y);
  return model;
}

long allocations_in_a_loop(OnlineLWPLS& model, const Samples& samples) {
  Eigen::Vector2d mean;
  Eigen::Vector2d std;
  Eigen::MatrixXd jacobian(kOutputs, model.n_features());
  const long before = allocation_count();
  for (Index i = 0; i < samples.x.rows(); ++i) {
    model.predict(samples.x.row(i), mean);
    model.predict(samples.x.row(i), mean, std);
    model.feedforward(samples.x.row(i), mean);
    model.jacobian(samples.x.row(i), jacobian);
    model.update(samples.x.row(i), samples.y.row(i));
  }
  return allocation_count() - before;
}

}  // namespace

TEST(a_control_loop_allocates_nothing) {
  for (const Index inputs : {1, 6, 21}) {
    Samples samples(1000, inputs, 1);
    samples.x(0, 0) = samples.x(500, 0) = 1e6;  // the first of these makes the model start again
    samples.x.col(0).segment(600, 100).array() += 1e3;
    samples.y.col(0).segment(800, 40).setConstant(1e6);
    for (const OnlineOptions& options : {OnlineOptions{}, crowded(), crowded(100)}) {
      const long before = allocation_count();
      OnlineLWPLS model(inputs, kOutputs, options);
      CHECK(allocation_count() > before);
      CHECK(allocations_in_a_loop(model, samples) == 0);
    }
  }
}

TEST(changes_allocate_nothing_and_survive_saving) {
  // More states of the world than the model has room for, and then the first one again.
  constexpr Index kStretch = 300;
  Samples samples(1200 + 6 * kStretch, 2, 13);
  for (int change = 1; change <= 5; ++change) {
    samples.y.middleRows(900 + change * kStretch, kStretch).array() += std::pow(-200.0, change);
  }
  OnlineLWPLS model(2, kOutputs, crowded());
  CHECK(allocations_in_a_loop(model, samples) == 0);
  CHECK(model.n_changes() == 6);
  // Even the smallest change is far above this.
  CHECK(difference(model.predict_rows(samples.x.topRows(100)).mean, samples.y.topRows(100)) < 20);

  OnlineLWPLS resumed(2, kOutputs, crowded());
  for (Index i = 0; i < samples.x.rows(); ++i) {
    if (i % 23 == 0) resumed = OnlineLWPLS::from_bytes(resumed.to_bytes());
    resumed.update(samples.x.row(i), samples.y.row(i));
  }
  CHECK(resumed.to_bytes() == model.to_bytes());
}

TEST(copied_loaded_and_reserved_models_allocate_nothing) {
  const Samples samples(500, 4, 2);
  const OnlineLWPLS young = trained(Samples(20, 4, 3));
  OnlineLWPLS copy = young;
  CHECK(allocations_in_a_loop(copy, samples) == 0);
  OnlineLWPLS loaded = OnlineLWPLS::from_bytes(young.to_bytes());
  CHECK(allocations_in_a_loop(loaded, samples) == 0);

  OnlineOptions options;
  options.preallocate = false;
  OnlineLWPLS growing(4, kOutputs, options);
  CHECK(allocations_in_a_loop(growing, samples) > 0);
  OnlineLWPLS unreserved = OnlineLWPLS::from_bytes(young.to_bytes(), false);
  CHECK(allocations_in_a_loop(unreserved, samples) > 0);
  growing.reserve();
  CHECK(allocations_in_a_loop(growing, samples) == 0);
}

TEST(update_returns_the_earlier_prediction) {
  const Samples samples(400, 3, 4);
  OnlineLWPLS model(3, kOutputs, crowded(200));
  Vector before(kOutputs);
  for (Index i = 0; i < samples.x.rows(); ++i) {
    model.predict(samples.x.row(i), before);
    CHECK(model.update(samples.x.row(i), samples.y.row(i)) == before);
  }
}

TEST(an_empty_model_predicts_zero_and_admits_it) {
  const OnlineLWPLS model = OnlineLWPLS::from_bytes(OnlineLWPLS(3, kOutputs, crowded()).to_bytes());
  const OnlinePrediction prediction = model.predict_rows(random_matrix(2, 3, 5));
  CHECK(prediction.mean.isZero(0) && prediction.std.array().isInf().all());
  Matrix jacobian = Matrix::Ones(kOutputs, 3);
  model.jacobian(Eigen::Vector3d(1, 2, 3), jacobian);
  Eigen::Vector2d command(1, 1);
  model.feedforward(Eigen::Vector3d(1, 2, 3), command);
  CHECK(command.isZero(0));
  CHECK(jacobian.isZero(0) && model.n_fields() == 0);
}

TEST(saving_after_every_sample_changes_no_bit) {
  const Samples samples(400, 9, 6);
  for (const OnlineOptions& options : {crowded(), crowded(50)}) {
    OnlineLWPLS resumed(9, kOutputs, options);
    for (Index i = 0; i < samples.x.rows(); ++i) {
      resumed = OnlineLWPLS::from_bytes(resumed.to_bytes());
      resumed.update(samples.x.row(i), samples.y.row(i));
    }
    CHECK(resumed.n_fields() == options.max_fields);
    CHECK(resumed.to_bytes() == trained(samples, options).to_bytes());
  }
}

TEST(the_jacobian_is_the_derivative_in_either_storage_order) {
  constexpr double kStep = 1e-6;
  const OnlineLWPLS model = trained(Samples(1000, 3, 7));
  const Matrix points = 2 * random_matrix(50, 3, 8);
  const Matrix steps = kStep * Matrix::Identity(3, 3);
  Eigen::Matrix<double, kOutputs, 3> by_column;
  Matrix by_row(kOutputs, 3);
  for (const auto& point : points.rowwise()) {
    model.jacobian(point, by_column);
    model.jacobian(point, by_row);
    const Matrix change = model.predict_rows(steps.rowwise() + point).mean -
                          model.predict_rows((-steps).rowwise() + point).mean;
    CHECK(difference(by_row, change.transpose() / (2 * kStep)) < 1e-6);
    CHECK(difference(by_row, by_column) == 0);
  }
}

TEST(bad_input_is_refused_and_changes_nothing) {
  Samples samples(100, 3, 9);
  OnlineLWPLS model = trained(samples);
  const std::string before = model.to_bytes();
  const Eigen::Vector3d x(1, 2, 3);
  Eigen::Vector2d y(1, 2);
  Matrix square(3, 3);
  CHECK_REFUSED(model.update(Eigen::Vector3d(1, NAN, 3), y), "x contains NaN at column 1");
  CHECK_REFUSED(model.update(x, Eigen::Vector2d(HUGE_VAL, 0)), "y contains infinity");
  CHECK_REFUSED(model.update(x, Eigen::Vector2d(1e200, 0)), "largest magnitude");
  CHECK_REFUSED(model.update(y, y), "x must have 3 values");
  CHECK_REFUSED(model.update(x, x), "y must have 2 values");
  CHECK_REFUSED(model.predict(Eigen::Vector3d(NAN, 0, 0), y), "NaN");
  CHECK_REFUSED(model.predict(x, square.row(0)), "mean must have 2 values");
  CHECK_REFUSED(model.update(x, y, -1), "sample_weight must be from 0");
  CHECK_REFUSED(model.partial_fit(samples.x, samples.y, Vector::Ones(3)), "must have 100 values");
  CHECK_REFUSED(model.feedforward(Eigen::Vector3d(NAN, 0, 0), y), "NaN");
  CHECK_REFUSED(model.feedforward(x, square.row(0)), "out must have 2 values");
  CHECK_REFUSED(model.jacobian(x, square), "must be 2 by 3");
  samples.y(99, 1) = std::numeric_limits<double>::quiet_NaN();
  CHECK_REFUSED(model.partial_fit(samples.x, samples.y), "row 99");
  CHECK(model.to_bytes() == before);
}

TEST(sizes_past_the_limits_are_refused) {
  OnlineOptions options;
  CHECK_REFUSED(OnlineLWPLS(0, 1), "inputs");
  CHECK_REFUSED(OnlineLWPLS(1, 257), "outputs");
  options.max_fields = 65536;
  CHECK_REFUSED(OnlineLWPLS(256, 256, options), "lower max_fields");
}

TEST(a_cancelled_batch_changes_nothing) {
  const Samples samples(1500, 3, 10);
  OnlineLWPLS model = trained(Samples(100, 3, 11));
  const std::string before = model.to_bytes();
  bool cancelled = false;
  try {
    model.partial_fit(samples.x, samples.y, {1, [](Index, Index) { return false; }});
  } catch (const Cancelled&) {
    cancelled = true;
  }
  CHECK(cancelled && model.to_bytes() == before);
}

TEST(threads_may_predict_at_once) {
  const Samples samples(600, 5, 12);
  const OnlineLWPLS model = trained(samples);
  const OnlinePrediction serial = model.predict_rows(samples.x, {1, nullptr});
  OnlinePrediction other;
  std::thread thread([&] { other = model.predict_rows(samples.x, {1, nullptr}); });
  const OnlinePrediction parallel = model.predict_rows(samples.x, {3, nullptr});
  thread.join();
  CHECK(difference(other.mean, serial.mean) == 0 && difference(parallel.mean, serial.mean) == 0);
  CHECK(difference(parallel.std, serial.std) == 0);
}
