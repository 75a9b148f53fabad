#include <cmath>
#include <localdr/localdr.hpp>

#include "check.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/row_coordinates.hpp"
#include "models/kernel_ridge.hpp"
#include "regression/member_kinds.hpp"
#include "regression/tuning/contest.hpp"
#include "regression/tuning/family.hpp"
#include "regression/tuning/learnt_metric.hpp"
#include "regression/tuning/squared_loss.hpp"
#include "support/lists.hpp"

using namespace localdr;
using check::difference;
using check::random_matrix;

namespace {

// A whole kind of member: y = a · sin(9 x₀), which no other kind can follow on few rows.
class WaveMember : public Member {
 public:
  explicit WaveMember(const Context& context) {
    double squares = 0;
    for (const Index row : context.set.targets.present_rows()) {
      const double wave = std::sin(9 * *context.set.x.row(row));
      amplitude_ += wave * *context.set.targets.y.row(row);
      squares += wave * wave;
    }
    amplitude_ /= squares;
    candidates.emplace_back();
  }
  WaveMember(const Record& record, const Context& /*context*/,
             const std::vector<Candidate>& /*saved*/)
      : amplitude_(record.number("amplitude")) {}

  std::shared_ptr<Member> clone() const override { return std::make_shared<WaveMember>(*this); }
  void answer(Job& /*job*/, const Context& context, const MatrixView& queries, bool /*slopes*/,
              const Listener& listen) const override {
    Table slopes(1, queries.cols());
    for (Index i = 0; i < queries.rows(); ++i) {
      const double prediction = amplitude_ * std::sin(9 * queries(i, 0));
      slopes(0, 0) = 9 * amplitude_ * std::cos(9 * queries(i, 0)) *
                     context.set.x_scaling.units()[0] / context.set.targets.scaling.units()[0];
      listen(i, 0, {&prediction, slopes});
    }
  }

 private:
  Record own_record() const override {
    return Record().set("kind", "wave").set("amplitude", amplitude_);
  }

  double amplitude_ = 0;
};

void enter_wave(Family& family) {
  family.add([&] { return std::make_shared<WaveMember>(family.context); });
}

double likeness(KernelShape shape, double distance) {
  return shape == KernelShape::kLaplace ? std::exp(-distance / 4)
                                        : (1 + distance) * std::exp(-distance);
}

// Kernel ridge regression from its definition.
auto plain_model(KernelShape shape, const Matrix& points, const RowArray& ridges,
                 const RowArray& y) {
  Table kernel(points.rows(), points.rows());
  for (Index i = 0; i < points.rows(); ++i) {
    for (Index j = 0; j < points.rows(); ++j)
      kernel(i, j) =
          likeness(shape, (points.row(i) - points.row(j)).norm()) + (i == j ? ridges[i] : 0);
  }
  const RowArray alpha = solve_positive_definite(kernel, Table(y.matrix())).value_or(Table()).row();
  return [=](const Matrix& at, double rounding = 0) {
    double sum = 0;
    for (Index i = 0; i < points.rows(); ++i)
      sum += alpha[i] * likeness(shape, std::hypot((points.row(i) - at).norm(), rounding));
    return sum;
  };
}

template <class Function>
Matrix gradient_of(const Function& function, const Matrix& at) {
  Matrix gradient(1, at.cols());
  for (Index k = 0; k < at.cols(); ++k) {
    const Matrix step = 1e-5 * Vector::Unit(at.cols(), k).transpose();
    gradient(0, k) = (function(at + step) - function(at - step)) / 2e-5;
  }
  return gradient;
}

// All weight goes to the candidate whose results have the largest sum.
class GreedyLoss : public Loss {
  RowArray best_weights(const Entries& entries, const RowArray& shares,
                        RowArray /*start*/) const override {
    const Vector columns = shares.replicate(2, 1).reshaped();
    Index best = 0;
    entries.results.matrix().lazyProduct(columns).maxCoeff(&best);
    return Vector::Unit(entries.results.rows(), best).transpose();
  }
};

}  // namespace

TEST(a_new_kind_of_member_needs_one_line_in_the_list) {
  member_kinds().push_back({"wave", load_member<WaveMember>, enter_wave});
  const Matrix x = random_matrix(70, 3, 1);
  const Matrix y = 2 * (9 * x.col(0)).array().sin() + 0.01 * random_matrix(70, 1, 2).array();
  AutoLWPLS fitted;
  fitted.fit(x.topRows(60), y.topRows(60));
  const Diagnosis found = AutoLWPLS::from_bytes(fitted.to_bytes()).diagnose(x.bottomRows(10));
  CHECK(difference(found.prediction, y.bottomRows(10)) < 0.05);
  CHECK(difference(found.coef.col(0), Matrix(18 * (9 * x.col(0).tail(10)).array().cos())) < 0.2);
  member_kinds().pop_back();
}

TEST(the_contest_takes_any_loss_and_never_judges_a_row_by_itself) {
  Matrix results(2, 4);
  results << 5, 5, 0, 0, 1, 1, 1, 1;
  const Entries entries{Table(results), {0, 1}, {false, false}};
  const RowArray shares = RowArray::Constant(2, 0.5);
  const RowArray weights = weigh(entries, GreedyLoss(), shares, 0);
  CHECK(weights[0] == 1);
  const Execution execution;
  Job job(execution, 0);
  const Vector held_out = cross_fit(job, entries, GreedyLoss(), shares, {0, 1}, weights).results;
  CHECK(difference(held_out, Eigen::Vector4d(1, 1, 0, 0)) == 0);
}

TEST(a_members_blow_up_counts_in_full_and_a_row_that_all_miss_does_not) {
  const auto weight_of_the_best = [](double own, double others) {
    Matrix errors = random_matrix(3, 200, 1);
    errors.row(0) /= 2;
    errors.col(0) << own, others, others;
    return weigh({Table(errors), {0, 1, 2}, {false, false, false}}, SquaredLoss(),
                 RowArray::Constant(200, 0.005), 0)[0];
  };
  CHECK(weight_of_the_best(100, 0) < 0.05);
  CHECK(weight_of_the_best(100, 90) > 0.4);
}

TEST(near_copies_of_a_fit_leave_their_weight_to_a_few) {
  for (const unsigned seed : {1U, 2U, 3U}) {
    Matrix errors = 0.01 * random_matrix(21, 300, seed);
    errors.topRows(20).rowwise() += random_matrix(1, 300, seed + 10).row(0);
    errors.bottomRows(1) = random_matrix(1, 300, seed + 20);
    const RowArray weights = weigh({Table(errors), first_numbers(21), std::vector<bool>(21)},
                                   SquaredLoss(), RowArray::Constant(300, 1.0 / 300), 0.1);
    CHECK((weights == 0 || weights >= 0.1).all());
    CHECK(std::abs(weights.head(20).sum() - 0.55) < 0.15);
  }
}

TEST(folds_that_are_fitted_together_agree_with_those_fitted_alone) {
  // With few and with many columns, of full rank or not, and with variances far apart.
  for (const Index p : {5, 30, 150}) {
    for (const Index rank : {Index{3}, p}) {
      const Vector sizes = Vector::LinSpaced(rank, 0, -8).array().exp();
      const Matrix x =
          (random_matrix(60, rank, 1) * sizes.asDiagonal()).lazyProduct(random_matrix(rank, p, 2));
      const Samples samples(x, x.leftCols(2) + 0.01 * random_matrix(60, 2, 3), Vector());
      const View view(samples, false);
      const Targets targets(samples, {0, 1}, true);
      const TrainingSet set = view.set(samples, targets);
      const std::vector<Index> all = first_numbers(60);
      const std::vector<Neighborhood> folds{targets.evenly({all.begin() + 9, all.end()}),
                                            targets.evenly({all.begin(), all.end() - 20})};
      const Table weights(Matrix(random_matrix(2, p, 4).cwiseAbs().cwiseMin(1).cwiseMax(0.01)));
      for (const Table& columns : {Table(), weights}) {
        const std::vector<GlobalFit> fits = FoldFitter(set, {}, all, folds).fit({12}, columns);
        for (Index f = 0; f < 2; ++f) {
          const View own = columns.rows() > 0 ? view.weighted(columns.row(f)) : view;
          const TrainingSet seen = own.set(samples, targets);
          const LinearFit alone = GlobalFit(seen, {}, folds[f], {12}).linear(seen, 12);
          const LinearFit together = fits[f].linear(seen, 12);
          Matrix found(2, 2);
          Table workspace;
          alone.predict(seen, set.x.row(59 * f), &found(0, 0), workspace);
          together.predict(seen, set.x.row(59 * f), &found(1, 0), workspace);
          CHECK(difference(found.row(0), found.row(1)) < 1e-8);
        }
      }
    }
  }
}

TEST(row_coordinates_keep_distances_beside_a_dominant_axis_and_copies) {
  Matrix rows = random_matrix(70, 300, 1);
  rows.col(0) *= 1e6;
  rows.row(5) = rows.row(4);
  rows.row(6).setZero();
  const Table found = row_coordinates(Table(rows)).value_or(Table(70, 300));
  CHECK(found.cols() < 100);
  for (Index i = 1; i < 70; ++i) {
    const double distance = (found.row(i) - found.row(i - 1)).matrix().norm();
    CHECK(std::abs(distance - (rows.row(i) - rows.row(i - 1)).norm()) < 1e-4);
  }
}

TEST(kernel_ridge_and_its_gradients_follow_the_definition) {
  KernelRidge model;
  for (const Index rows : {1, 7, 94, 203}) {
    const Table points(random_matrix(rows, 3, 1));
    const RowArray y = random_matrix(1, rows, 2);
    const RowArray ridges = 0.01 + random_matrix(1, rows, 3).array().square();
    model.measure(points);
    for (const KernelShape shape : {KernelShape::kMatern, KernelShape::kLaplace}) {
      const auto plain = plain_model(shape, points.matrix(), ridges, y);
      CHECK(std::abs(model.fit(shape, ridges, y) - plain(Matrix::Zero(1, 3))) < 1e-9);
      Table gradient(1, 3);
      model.gradient_at_origin(gradient.data());
      const auto rounded = [&](const Matrix& at) {
        return plain(at, shape == KernelShape::kLaplace ? KernelRidge::kRounding : 0);
      };
      CHECK(difference(gradient.matrix(), gradient_of(rounded, Matrix::Zero(1, 3))) < 1e-6);
      if (shape == KernelShape::kMatern) continue;
      const Table gradients = model.gradients_at_points();
      for (const Index i : {Index(0), rows / 2, rows - 1})
        CHECK(difference(gradients.matrix().row(i), gradient_of(plain, points.matrix().row(i))) <
              1e-6);
    }
  }
}

TEST(rounds_find_the_direction_in_which_y_rises_and_falls) {
  const Matrix x = random_matrix(500, 10, 1);
  const Samples samples(x, (x.col(2) + x.col(7)).cwiseAbs2(), Vector());
  const View view(samples, true);
  const Targets targets(samples, {0}, true);
  LearntMetrics metrics(view.set(samples, targets));
  for (const bool diagonal : {false, true}) {
    const RowArray weights = metrics.map_after(4, diagonal).matrix().colwise().squaredNorm();
    CHECK(weights[2] + weights[7] > 0.98 * weights.sum());
  }
}
