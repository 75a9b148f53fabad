#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "localdr/diagnostics.hpp"
#include "localdr/local_model.hpp"

namespace localdr {

class FittedModel;

/// Row numbers of X. No row may be in both parts.
struct Split {
  IndexVector train;
  IndexVector test;
};

/// Which rows are held out together.
struct CrossValidation {
  /// Contiguous folds, which suit time series as well as independent rows.
  Index folds = 10;
  /// Empty, or any number for each row. Equal ones, such as replicate scans, share a fold.
  IndexVector groups;
  /// In place of the two above. A row counts in the first split that tests it.
  std::vector<Split> splits;
};

struct AutoOptions {
  /// Whether to divide each column by its standard deviation. If empty it does so, unless the rows
  /// are sampled curves, such as spectra, that do as well without.
  std::optional<bool> scale;
};

/// `kPls` compares global PLS scores, and `kSlopes` the directions in which local models found that
/// y changes. Model files store these by number.
enum class StackMetric { kEuclidean, kPls, kSlopes };

/// One PLS model in the stack of one output.
struct StackMember {
  Index output = 0;
  StackMetric metric = StackMetric::kEuclidean;
  /// The most directions that the metric compares; 0 for the Euclidean one.
  Index metric_components = 0;
  /// Empty for the global model.
  std::optional<Index> n_neighbors;
  Kernel kernel = Kernel::kUniform;
  std::optional<double> bandwidth;
  /// For 1, 2, … components. Those of all the members of an output sum to 1.
  Vector weights;
};

struct Intervals {
  Matrix lower;
  Matrix upper;
};

/// Local PLS without settings: a cross-validated average of several local models and a global one.
/// Each output has its own. Input, threads and copies are as for `LocalRegressor`.
class AutoLWPLS : public Saveable<AutoLWPLS> {
 public:
  explicit AutoLWPLS(AutoOptions options = {}) : options_(options) {}

  AutoLWPLS& fit(const MatrixView& X, const MatrixView& y,
                 const VectorView& sample_weight = Vector(), const CrossValidation& cv = {},
                 const Execution& execution = {});

  Matrix predict(const MatrixView& X, const Execution& execution = {},
                 Report* report = nullptr) const;

  /// Bounds that held `coverage`, a share in (0, 1), of the held-out rows. They are wider where
  /// those rows' errors were larger, where the members disagree and where the query is unusual.
  Intervals predict_interval(const MatrixView& X, double coverage = 0.9,
                             const Execution& execution = {}, Report* report = nullptr) const;

  /// Predictions and coefficients are the stack's. The rest describes its heaviest local member.
  Diagnosis diagnose(const MatrixView& X, const Execution& execution = {}) const;
  LocalModel local_model(const VectorView& x, const Execution& execution = {}) const;

  /// Those with weight: by output, heaviest first.
  std::vector<StackMember> members() const;
  /// One row for each row given to `fit`, NaN if it was not tested. Neither the members nor their
  /// weights had seen the row.
  Matrix cv_predictions() const;
  /// Of those predictions, for each output.
  Vector cv_rmse() const;
  /// Whether the columns are scaled.
  bool scale() const;

  const AutoOptions& options() const { return options_; }
  bool fitted() const { return model_ != nullptr; }
  Index n_features() const;
  Index n_outputs() const;

  std::string to_bytes(const Metadata& metadata = {}) const;
  static AutoLWPLS from_bytes(std::string_view bytes);

 private:
  AutoOptions options_;
  std::shared_ptr<FittedModel> model_;
};

}  // namespace localdr
