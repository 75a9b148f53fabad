#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "localdr/lazy_regressor.hpp"

namespace localdr {

/// Row numbers of X. No row may be in both parts.
struct Split {
  IndexVector train;
  IndexVector test;
};

/// Which rows are held out together.
struct CrossValidation {
  /// Contiguous folds, which suit time series as well as independent rows. Rows that are sorted
  /// by y are dealt out in turn.
  Index folds = 10;
  /// Empty, or any number for each row. Equal ones, such as replicate scans, share a fold.
  /// Without it, replicates are found.
  IndexVector groups;
  /// In place of the two above. A row counts in the first split that tests it.
  std::vector<Split> splits;
};

struct AutoOptions {
  /// Whether to divide each column by its standard deviation. If empty it does so, unless the rows
  /// are sampled curves, such as spectra, that do as well without.
  std::optional<bool> scale;
  Outliers outliers = Outliers::kAuto;
  /// With std::nullopt, the model builds its own views of sampled curves, and leaves tables alone.
  /// An empty list is no preprocessing.
  std::optional<std::vector<Step>> preprocess;
  /// Empty, or one for each column of X, with NaN for a column that has none.
  Vector wavelengths;
  /// Keeps only this many of the newest rows.
  std::optional<Index> max_samples;
  /// Whether the automatic views follow the steps in `preprocess`, which otherwise replace them.
  bool then_automatic = false;
  /// As in `LocalOptions`.
  std::vector<std::string> labels;
};

bool operator==(const AutoOptions& a, const AutoOptions& b);

/// `kPls` compares global PLS scores, and `kSlopes` the directions in which local models found that
/// y changes. `kGradients` is learnt in rounds from a kernel model, and `kRelevance` likewise with
/// one weight a column. Model files store these by number.
enum class StackMetric { kEuclidean, kPls, kSlopes, kGradients, kRelevance };

/// One model in the stack of one output.
struct StackMember {
  Index output = 0;
  StackMetric metric = StackMetric::kEuclidean;
  /// The most directions that the metric compares; 0 for the Euclidean one.
  Index metric_components = 0;
  /// Empty for the global model.
  std::optional<Index> n_neighbors;
  Kernel kernel = Kernel::kUniform;
  std::optional<double> bandwidth;
  /// For 1, 2, … components, or just one for a kernel member. Those of all the members of an output
  /// sum to 1.
  Vector weights;
  /// How it sees the rows, in words.
  std::string view;
  /// "PLS", or a kernel member's kernel and ridge in words.
  std::string method = "PLS";
};

struct Intervals {
  Matrix lower;
  Matrix upper;
};

/// Local PLS without settings: a cross-validated average of several local models and a global one.
/// Each output has its own.
class AutoLWPLS : public LazyRegressor, public Saveable<AutoLWPLS> {
 public:
  explicit AutoLWPLS(AutoOptions options = {}) : options_(std::move(options)) {}

  AutoLWPLS& fit(const MatrixView& X, const MatrixView& y,
                 const VectorView& sample_weight = Vector(), const CrossValidation& cv = {},
                 const Execution& execution = {});

  /// Takes reference values as they arrive. It predicts a batch before learning it, and from those
  /// errors tracks offsets and the intervals' width. It tunes itself again, on contiguous folds,
  /// once as many rows have arrived as it was tuned on. On an unfitted model it is `fit`.
  AutoLWPLS& partial_fit(const MatrixView& X, const MatrixView& y,
                         const VectorView& sample_weight = Vector(),
                         const Execution& execution = {}, const IndexVector& groups = {});
  /// The quick case of `partial_fit`. Returns false, and adds nothing, if it is time to tune.
  bool try_append(const MatrixView& X, const MatrixView& y,
                  const VectorView& sample_weight = Vector(), const IndexVector& groups = {});
  /// A model for another instrument. It moves the stored rows there, and tunes again.
  AutoLWPLS transfer(const PairedScans& scans, const Execution& execution = {}) const;
  /// For each output, the offset at a row like those that it was tuned on.
  Vector bias() const;

  /// Bounds that held `coverage`, a share in (0, 1), of the held-out rows. They are wider where
  /// those rows' errors were larger, where the members disagree and where the query is unusual.
  Intervals predict_interval(const MatrixView& X, double coverage = 0.9,
                             const Execution& execution = {}, Report* report = nullptr) const;

  /// The members that have weight: by output, heaviest first.
  std::vector<StackMember> members() const;
  /// One row for each row ever given, NaN if it was not tested. Neither the members nor their
  /// weights had seen the row.
  Matrix cv_predictions() const;
  /// Of those predictions, for each output, without the values that were set aside.
  Vector cv_rmse() const;

  const AutoOptions& options() const { return options_; }

  std::string to_bytes(const Metadata& metadata = {}) const;
  static AutoLWPLS from_bytes(std::string_view bytes);

 private:
  AutoOptions options_;
  Index folds_ = CrossValidation().folds;
};

}  // namespace localdr
