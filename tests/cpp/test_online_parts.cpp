// The incremental learner and the parts of its supervisor, each by itself.

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>
#include <vector>

#include "check.hpp"
#include "online/supervisor/supervisor.hpp"

using namespace localdr;
using namespace localdr::online;
using check::random_matrix;

namespace {

constexpr unsigned kSeeds = 3;

ConstRow row_of(const double& value) { return {&value, 1}; }
ConstRow row_of(const Eigen::Vector2d& values) { return {values.data(), 2}; }

double surface(const Eigen::Vector2d& x) { return std::sin(2 * x[0]) * x[1]; }

void teach(Learner& learner, const Eigen::Vector2d& x, double y, const Terms& terms = {}) {
  Query query(learner.model(), x);
  Blend blend(learner.model(), query, learner.model().current);
  learner.predict(query, blend);
  learner.learn(query, blend, row_of(y), terms);
}

Estimate estimate_at(const Learner& learner, const Eigen::Vector2d& x) {
  Estimate estimate(1);
  Query(learner.model(), x).predict(estimate);
  return estimate;
}

Learner learned_surface(unsigned seed) {
  OnlineOptions options;
  options.max_fields = 256;
  Learner learner(2, 1, options);
  learner.reserve(options.max_fields);
  learner.start(Eigen::Vector2d::Zero(), row_of(0.0), 1);
  const Matrix x = random_matrix(1500, 2, seed);
  for (const auto& point : x.rowwise()) teach(learner, point, surface(point));
  return learner;
}

// The median, since some of the points lie far out.
double typical_error(const Learner& learner) {
  const Matrix x = random_matrix(1001, 2, 99);
  std::vector<double> errors;
  for (const auto& point : x.rowwise()) {
    errors.push_back(std::abs(estimate_at(learner, point).mean[0] - surface(point)));
  }
  std::sort(errors.begin(), errors.end());
  return errors[errors.size() / 2];
}

void open_child(Learner& learner, double offset) {
  Query query(learner.model(), Eigen::Vector2d::Zero());
  learner.open_context(query, row_of(offset), 1, 0, 0, row_of(0.0));
}

// The news in one turn of a circle of unit variance.
double news_in_circle(Index samples, double radius, double noise) {
  Scales scales(2, Vector::Ones(2));
  Atlas atlas(2);
  atlas.stage(Table(Matrix::Identity(2, 2)));
  atlas.adopt();
  atlas.normalize(scales);
  const Matrix jitter = noise * random_matrix(samples, 2, 1);
  News news(2);
  news.start(row_of(Eigen::Vector2d(radius, 0)));
  double total = 0;
  for (Index i = 0; i < samples; ++i) {
    const double angle =
        2 * std::acos(-1.0) * static_cast<double>(i) / static_cast<double>(samples);
    const Eigen::Vector2d x =
        radius * Eigen::Vector2d(std::cos(angle), std::sin(angle)) + jitter.row(i).transpose();
    total += news.measure(row_of(x), atlas, true);
  }
  return total;
}

// The samples until the test leaves the current context, and where it goes. Every `period`-th
// sample is off by `offset`.
std::pair<Index, int> first_change(const Learner& learner, double offset, Index period) {
  const Model& model = learner.model();
  const Matrix x = 0.5 * random_matrix(400, 2, 7);
  ChangeTest test(1);
  for (Index i = 0; i < x.rows(); ++i) {
    const double y = surface(x.row(i)) + (i % period == 0 ? offset : 0);
    Query query(model, x.row(i));
    const Estimate estimate = estimate_at(learner, x.row(i));
    const double size = contradiction(model.context(), estimate, row_of(y));
    const int next = test.hear(model, query, estimate, row_of(y), size);
    if (next != model.current) return {i + 1, next};
  }
  return {x.rows(), model.current};
}

// The least chance that any of a stream's wild samples gets.
template <class IsWild>
double least_chance(unsigned seed, IsWild is_wild) {
  const Matrix x = random_matrix(2000, 2, seed);
  const Scales scales(2, Vector::Ones(2));
  EventTest test(2, 1);
  double least = 1;
  for (Index i = 0; i < x.rows(); ++i) {
    const Eigen::Vector2d point = x.row(i);
    if (is_wild(point)) {
      least = std::min(least, test.chance(row_of(point), scales, 0, 5));
      test.add_wild(row_of(point), row_of(5.0));
    } else {
      test.add_ordinary(row_of(point), i);
    }
  }
  return least;
}

}  // namespace

TEST(the_learner_fits_a_surface_by_itself) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) CHECK(typical_error(learned_surface(seed)) < 0.03);
}

TEST(the_learner_takes_any_sample_and_adapts_only_when_told) {
  Learner learner = learned_surface(1);
  const Eigen::Vector2d x(0.3, 0.2);
  Terms hold;
  hold.adapt = false;
  for (int i = 0; i < 50; ++i) teach(learner, x, 1000, hold);
  CHECK(std::abs(estimate_at(learner, x).mean[0] - surface(x)) < 0.1);
  for (int i = 0; i < 50; ++i) teach(learner, x, 1000);
  CHECK(estimate_at(learner, x).mean[0] > 500);
}

TEST(a_child_context_learns_the_difference_and_leaves_its_parent_alone) {
  Learner learner = learned_surface(2);
  const Eigen::Vector2d x(0.3, 0.2);
  const double at_origin = estimate_at(learner, Eigen::Vector2d::Zero()).mean[0];
  const double before = estimate_at(learner, x).mean[0];
  open_child(learner, 3);
  CHECK(std::abs(estimate_at(learner, x).mean[0] - (before + 3 - at_origin)) < 1e-12);
  learner.return_to(0, false);
  CHECK(estimate_at(learner, x).mean[0] == before);
  CHECK(learner.model().atlas.vacancies() == 1);
}

TEST(a_path_brings_the_same_news_at_any_rate_and_a_rest_brings_none) {
  // Its length is 2π in the metric, which makes 63 strides.
  for (const Index samples : {300, 3000, 30000}) {
    CHECK(std::abs(news_in_circle(samples, std::sqrt(2.0), 0.01) - 63) < 5);
  }
  CHECK(news_in_circle(30000, 0, 0.03) == 0);
}

TEST(a_change_must_last_and_an_older_context_can_return) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Learner learner = learned_surface(seed);
    CHECK(first_change(learner, 0, 1).second == 0);
    CHECK(first_change(learner, 100, 3).second == 0);
    const auto [samples, next] = first_change(learner, 3, 1);
    CHECK(next == kNoContext && samples <= kWitnesses);
    open_child(learner, 5);
    CHECK(first_change(learner, 0, 1).second == 0);
  }
}

TEST(a_switch_is_an_input_that_leaps_and_stays) {
  const Matrix noise = random_matrix(200, 1, 5);
  Switches switches(2);
  switches.start(row_of(Eigen::Vector2d(5, 0)));
  for (Index i = 0; i < noise.rows(); ++i) {
    const double grade = i >= 100 ? 1 : 0;
    switches.add(row_of(Eigen::Vector2d(noise(i, 0), grade)), 1, i == 100, false);
    if (i >= 50) CHECK(switches.explain() == (i >= 100));
  }
}

TEST(an_event_has_company_and_glitches_have_none) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    std::mt19937 random(seed);
    CHECK(least_chance(seed, [](const Eigen::Vector2d& x) { return x.norm() < 0.2; }) < 1e-8);
    CHECK(least_chance(seed, [](const Eigen::Vector2d& x) { return x.sum() > 1.7; }) < 1e-8);
    CHECK(least_chance(seed, [&](const auto& /*x*/) { return random() % 20 == 0; }) > 1e-5);
  }
}

TEST(exact_repeats_count_once_in_a_columns_scale) {
  const Matrix noise = random_matrix(2500, 1, 3);
  Steps steps(2);
  for (Index i = 0; i < noise.rows(); ++i) {
    steps.add(row_of(Eigen::Vector2d(noise(i, 0), i % 25 == 0 ? 1 : 0)), 1);
  }
  CHECK(steps.sparsity()[0] == 1);
  CHECK(std::abs(steps.sparsity()[1] - std::sqrt(25.0)) < 0.2);
  // A flag holds its value for long, but does not move smoothly.
  CHECK(!steps.are_small(row_of(Eigen::Vector2d(1, 0.2))).any());
}
