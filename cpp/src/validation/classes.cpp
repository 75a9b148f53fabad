#include <algorithm>

#include "localdr/validation.hpp"
#include "support/lists.hpp"
#include "support/validation.hpp"
#include "validation/scans.hpp"

namespace localdr {

ClassValidation validate(const MatrixView& probabilities, const BoolMatrix& sets,
                         const ClassView& y, const IndexVector& groups) {
  require_training_data(probabilities, "probabilities");
  require(y.size() == probabilities.rows(), "y must have ", probabilities.rows(),
          " rows, as X has, got ", y.size());
  require(sets.size() == 0 || (sets.rows() == y.size() && sets.cols() == probabilities.cols()),
          "the sets must be empty, or have the shape of the probabilities");
  require(y.minCoeff() >= 0 && y.maxCoeff() < probabilities.cols() + LazyClassifier::kMostClasses,
          "y must number the classes from 0, with at most ", LazyClassifier::kMostClasses,
          " that the model lacks");
  const Index classes = std::max(probabilities.cols(), y.maxCoeff() + 1);
  const std::vector<std::vector<Index>> samples = scans_of_samples(groups, y.size());
  const auto n = static_cast<double>(samples.size());

  ClassValidation found;
  found.confusion.setZero(classes, classes);
  std::vector<Index> mistakes;
  double covered = 0;
  double empty = 0;
  double sizes = 0;
  for (const std::vector<Index>& scans : samples) {
    const Index truth = y[scans[0]];
    require((y(scans).array() == truth).all(), "the rows in the group of row ", scans[0],
            " have different classes, so they are not scans of one sample");
    Index taken = 0;
    probabilities(scans, Eigen::indexing::all).colwise().sum().maxCoeff(&taken);
    ++found.confusion(truth, taken);
    if (taken != truth) mistakes.insert(mistakes.end(), scans.begin(), scans.end());
    if (sets.size() == 0) continue;
    const BoolVector set =
        2 * sets(scans, Eigen::indexing::all).colwise().count().transpose().array() >=
        size_of(scans);
    covered += truth < set.size() && set[truth] ? 1 : 0;
    empty += set.any() ? 0 : 1;
    sizes += static_cast<double>(set.count());
  }
  const Matrix counts = found.confusion.cast<double>();
  const Vector right = counts.diagonal();
  const Vector members = counts.rowwise().sum();
  found.accuracy = right.sum() / n;
  found.sensitivity = right.array() / members.array();
  found.specificity =
      1 - (counts.colwise().sum().transpose() - right).array() / (n - members.array());
  found.mistakes = sorted_rows(std::move(mistakes));
  if (sets.size() > 0) {
    found.coverage = covered / n;
    found.empty_sets = empty / n;
    found.set_size = sizes / n;
  }
  return found;
}

ClassValidation validate(const LazyClassifier& model, const MatrixView& X, const ClassView& y,
                         const IndexVector& groups) {
  return validate(model.predict_proba(X),
                  model.has_sets() ? model.predict_set(X, kValidatedCoverage) : BoolMatrix(), y,
                  groups);
}

}  // namespace localdr
