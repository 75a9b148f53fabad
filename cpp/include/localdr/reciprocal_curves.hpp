#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "localdr/curve.hpp"
#include "localdr/model_file.hpp"

namespace localdr {

struct ReciprocalCurvesOptions {
  /// Degrees of freedom of each coordinate of both curves, from 2 (the first PLS pair) to 500.
  /// Empty chooses them from the data, for each block.
  std::optional<double> df;
  /// Standardise the columns of both blocks. Use it when their units differ.
  bool scale = false;
  /// Decorrelate X, up to its numerical rank.
  bool whiten = false;
  /// With `whiten`: keep at most this many principal components. Wide data needs it.
  std::optional<Index> whiten_components;
  /// The most rounds of smoothing and projecting.
  Index max_iter = 200;
  /// The rounds end when neither index moves by more than this share of the gap between the
  /// two: the root mean square of their difference, with both standardised.
  double tol = 1e-2;
  /// Pairs of curves. Each further pair is fitted to what the earlier ones leave: X less its
  /// projections, and Y less its predictions.
  Index n_components = 1;

  /// Throws std::invalid_argument, naming the option.
  void validate() const;
};

/// A curve through each of two blocks, such that each is the average of its block given the other
/// block's place on the other curve. It bends the first pair of PLS components (Hinkle and Rayens).
class ReciprocalCurves : public Saveable<ReciprocalCurves> {
 public:
  /// An empty `sample_weight` is equal weights. Throws std::invalid_argument on bad input.
  static ReciprocalCurves fit(const MatrixView& x, const MatrixView& y,
                              const ReciprocalCurvesOptions& options = {},
                              const VectorView& sample_weight = Vector(),
                              const Execution& execution = {});

  /// The scores of x, one column for each pair of curves. A score is an arc length, less its
  /// training mean. Beyond an end of the curve it continues along the tangent. Here and in
  /// `predict`, `report` counts the rows of x that are far from `x_curve()`.
  Matrix transform(const MatrixView& x, const Execution& execution = {},
                   Report* report = nullptr) const;
  /// The scores of both blocks.
  std::pair<Matrix, Matrix> transform(const MatrixView& x, const MatrixView& y,
                                      const Execution& execution = {},
                                      Report* report = nullptr) const;
  /// The sum of all pairs' inner relations at the scores of x.
  Matrix predict(const MatrixView& x, const Execution& execution = {},
                 Report* report = nullptr) const;

  /// The training rows that were left out as isolated, in rising order.
  const std::vector<Index>& strays() const;
  /// The number of training rows. A model saved by release 0.1 gives 0, and names no strays.
  Index n_samples() const;
  const ReciprocalCurvesOptions& options() const;
  Index n_features() const;
  Index n_outputs() const;
  /// False if any pair stopped at `max_iter`.
  bool all_converged() const;

  // The remaining results are those of the first pair.

  Vector x_scores(const MatrixView& x, const Execution& execution = {}) const;
  Vector y_scores(const MatrixView& y, const Execution& execution = {}) const;
  /// The average y at each score of X, which is first clipped to its training range.
  Matrix inner_relation(const VectorView& x_scores) const;

  const Curve& x_curve() const;
  const Curve& y_curve() const;
  /// The arc length at which a score is 0: add it to scores to `evaluate` the curve at them.
  double x_origin() const;
  double y_origin() const;
  /// Of the two scores on the training rows. It flatters when there are many columns for the rows.
  double correlation() const;
  /// Of the two scores on rows that were held out. Empty with fewer than five distinct rows, where
  /// the replicates of a sample count as one, and in a model saved by release 0.1.
  std::optional<double> cv_correlation() const;

  Index n_iter() const;
  /// False if the fit stopped at `max_iter`. It then kept the round with the highest correlation.
  bool converged() const;

  std::string to_bytes(const Metadata& metadata = {}) const;
  static ReciprocalCurves from_bytes(std::string_view bytes);

 private:
  struct Model;
  explicit ReciprocalCurves(Model model);

  std::shared_ptr<const Model> model_;
};

}  // namespace localdr
