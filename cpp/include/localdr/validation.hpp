#pragma once

// How a model does on samples that it was not fitted on. `groups` is empty, or has any number for
// each row: rows with equal ones are scans of one sample, and are averaged first.

#include <optional>
#include <vector>

#include "localdr/auto_lwpls.hpp"
#include "localdr/lazy_classifier.hpp"

namespace localdr {

/// The share that validated intervals and sets are asked to cover.
constexpr double kValidatedCoverage = 0.9;

/// For one output. An error is the reference less the prediction.
struct Validation {
  /// Each sample that has a reference: its first row, its values, and whether its error is far from
  /// the median error, by a scale that gross errors cannot inflate.
  IndexVector rows;
  Vector references;
  Vector predictions;
  BoolVector is_outlier;
  /// All the rows of those samples.
  IndexVector outliers;

  double rmsep = 0;
  /// One less the mean square error over the references' variance. Unlike the squared correlation,
  /// `rsq`, it falls with a bias or a wrong slope.
  double r2 = 0;
  double rsq = 0;
  /// The errors' mean and standard deviation, and the bias that chance exceeds once in twenty.
  double bias = 0;
  double sep = 0;
  double bias_limit = 0;
  bool bias_significant = false;
  /// Of the references regressed on the predictions.
  double slope = 0;
  double intercept = 0;
  bool slope_significant = false;
  /// The references' standard deviation, and their interquartile range, over `sep`.
  double rpd = 0;
  double rpiq = 0;
  /// The shares of the samples within their intervals, and in domain.
  std::optional<double> coverage;
  std::optional<double> in_domain;
};

/// What any model gave for one output. All but the predictions may be empty.
struct Predicted {
  Vector predictions;
  Vector lower;
  Vector upper;
  BoolVector in_domain;
};

/// A reference that is NaN is left out, and at least three samples must remain.
Validation validate(const Predicted& predicted, const VectorView& references,
                    const IndexVector& groups = {});
/// One for each output.
std::vector<Validation> validate(const LazyRegressor& model, const MatrixView& X,
                                 const MatrixView& y, const IndexVector& groups = {});
std::vector<Validation> validate(const AutoLWPLS& model, const MatrixView& X, const MatrixView& y,
                                 const IndexVector& groups = {});

struct ClassValidation {
  /// The samples of each true class, in rows, that were taken for each class, in columns.
  IndexMatrix confusion;
  double accuracy = 0;
  /// For each class, the share of its samples that were taken for it, and the share of the others
  /// that were not. NaN where there are none.
  Vector sensitivity;
  Vector specificity;
  /// The shares of the samples whose sets hold their class and whose sets are empty, and the sets'
  /// mean size. A sample's set has the classes that at least half of its scans' sets have.
  std::optional<double> coverage;
  std::optional<double> empty_sets;
  std::optional<double> set_size;
  /// All the rows of the samples that were taken for another class.
  IndexVector mistakes;
};

/// `sets` may be empty. A class beyond the columns of `probabilities` is one that the model lacks.
ClassValidation validate(const MatrixView& probabilities, const BoolMatrix& sets,
                         const ClassView& y, const IndexVector& groups = {});
ClassValidation validate(const LazyClassifier& model, const MatrixView& X, const ClassView& y,
                         const IndexVector& groups = {});

}  // namespace localdr
