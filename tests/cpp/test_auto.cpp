#include <cmath>
#include <localdr/localdr.hpp>

#include "check.hpp"

using namespace localdr;
using check::difference;
using check::random_matrix;

TEST(the_stack_recovers_a_plane_with_narrow_intervals) {
  const Matrix x = random_matrix(50, 4, 1);
  const Matrix y = x.lazyProduct(random_matrix(4, 2, 2));
  AutoLWPLS model;
  model.fit(x.topRows(40), y.topRows(40), Vector(), {3, {}, {}});
  const Intervals intervals = model.predict_interval(x.bottomRows(10));
  CHECK(difference(intervals.lower, y.bottomRows(10)) < 1e-8);
  CHECK(difference(intervals.upper, y.bottomRows(10)) < 1e-8);
  CHECK(model.cv_rmse().maxCoeff() < 1e-8);
}

TEST(threads_change_no_bit_of_the_stack) {
  const Matrix x = random_matrix(36, 17, 3);
  const Matrix y = x.col(0).array().sin();
  CrossValidation cv;
  cv.groups = IndexVector::LinSpaced(36, 0, 2);
  const auto bounds = [&](int threads) {
    const Execution execution{threads, {}};
    return AutoLWPLS().fit(x, y, Vector(), cv, execution).predict_interval(x, 0.8, execution).upper;
  };
  CHECK(bounds(1) == bounds(3));
}

TEST(splits_are_checked_and_leave_other_rows_untested) {
  const Matrix x = random_matrix(20, 2, 4);
  CrossValidation cv;
  cv.splits = {{IndexVector::LinSpaced(15, 0, 14), IndexVector::LinSpaced(5, 15, 19)}};
  AutoLWPLS model;
  const Matrix held_out = model.fit(x, x.col(0), Vector(), cv).cv_predictions();
  CHECK(held_out.topRows(15).array().isNaN().all());
  CHECK(difference(held_out.bottomRows(5), x.col(0).tail(5)) < 1e-8);
  cv.splits[0].test[0] = 20;
  CHECK_REFUSED(model.fit(x, x.col(0), Vector(), cv), "names row 20");
}

TEST(spectra_get_views_and_go_on_learning) {
  const Matrix amounts = random_matrix(36, 3, 6);
  const Vector axis = Vector::LinSpaced(24, 0, 1);
  Matrix peaks(3, 24);
  for (Index k = 0; k < 3; ++k)
    peaks.row(k) = (-10 * (axis.array() - 0.4 * static_cast<double>(k)).square()).exp().transpose();
  const Matrix x = amounts.lazyProduct(peaks) + 1e-3 * random_matrix(36, 24, 7);
  AutoOptions options;
  options.wavelengths = axis;
  options.max_samples = 20;
  AutoLWPLS model(options);
  model.fit(x.topRows(20), amounts.col(0).head(20), Vector(), {2, {}, {}});
  // A shift that is more than a third of all rows so far.
  model.partial_fit(x.middleRows(20, 12), amounts.col(0).segment(20, 12).array() + 5);
  const AutoLWPLS loaded = AutoLWPLS::from_bytes(model.to_bytes());
  CHECK(loaded.options() == options && loaded.predict(x) == model.predict(x));
  CHECK(difference(loaded.predict(x.bottomRows(4)), Vector(amounts.col(0).tail(4).array() + 5)) <
        2);
  CHECK(std::abs(loaded.local_model(x.row(29).transpose()).vip.squaredNorm() - 24) < 1e-9);
}

TEST(the_classifier_separates_clusters) {
  Matrix x = random_matrix(45, 3, 5);
  const IndexVector classes = IndexVector::LinSpaced(45, 0, 2);
  for (Index i = 0; i < x.rows(); ++i) x(i, classes[i]) += 12;
  LocalClassifier model;
  CHECK(model.fit(x, classes).predict(x) == classes);
  CHECK(difference(model.predict_proba(x).rowwise().sum(), Vector::Ones(45)) < 1e-12);
  CHECK_REFUSED(model.fit(x, -classes), "from 0");
}
