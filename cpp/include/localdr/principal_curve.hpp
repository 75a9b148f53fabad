#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "localdr/curve.hpp"
#include "localdr/model_file.hpp"

namespace localdr {

/// Where the fit of a principal curve starts.
enum class CurveInit {
  /// Several starts, of which the best is kept. It follows data that winds.
  kAuto,
  /// The first principal component; for a closed curve, the angle in the first two.
  kPca,
  /// `PrincipalCurveOptions::initial_curve`.
  kPolyline,
};

struct PrincipalCurveOptions {
  /// Degrees of freedom of each coordinate, from 2 (a straight line; 3 if closed) to 500. A bend
  /// takes about 3 more, and a full turn about 8. Empty chooses them from the data.
  std::optional<double> df;
  CurveInit init = CurveInit::kAuto;
  /// With `kPolyline`: at least two points, one a row, in order along the curve.
  Matrix initial_curve;
  bool closed = false;
  /// One or several rows, or a `Vector`. Arc length counts from the end nearer to one row, or
  /// nearer along the curve to the median of several. On a closed curve it counts from the
  /// projection of their mean.
  std::optional<Matrix> start;
  /// The most rounds of smoothing and projecting.
  Index max_iter = 100;
  /// The rounds end when the mean squared distance changes by less than this share.
  double tol = 1e-3;

  /// Throws std::invalid_argument, naming the option.
  void validate() const;
};

/// A smooth curve through the middle of the data (Hastie and Stuetzle): each of its points is the
/// average of the rows that project onto it.
class PrincipalCurve : public Saveable<PrincipalCurve> {
 public:
  /// An empty `sample_weight` is equal weights. Throws std::invalid_argument on bad input.
  static PrincipalCurve fit(const MatrixView& x, const PrincipalCurveOptions& options = {},
                            const VectorView& sample_weight = Vector(),
                            const Execution& execution = {});

  /// `curve().locate(x)` orders the rows of x.
  const Curve& curve() const;

  /// Minus the mean squared distance from the curve.
  double score(const MatrixView& x, const VectorView& sample_weight = Vector(),
               const Execution& execution = {}) const;

  /// Shows how certain the order is. Fits the curve again to each of `n_resamples` bootstrap
  /// samples of x, and returns one row for each: the ranks of all rows of x along that curve, from
  /// 0 to 1, turned the same way as this curve.
  Matrix resample(const MatrixView& x, Index n_resamples, std::uint64_t seed = 0,
                  const VectorView& sample_weight = Vector(),
                  const Execution& execution = {}) const;

  /// Whether the training rows plainly fork, so that this order is not one of progress: fit a
  /// `PrincipalTree` instead. Loops and straight lines are not tested.
  bool data_forks() const;

  /// The training rows that were left out as isolated, in rising order.
  const std::vector<Index>& strays() const;
  /// The number of training rows. A model saved by release 0.1 gives 0, and names no strays.
  Index n_samples() const;

  const PrincipalCurveOptions& options() const;
  Index n_features() const;
  Index n_iter() const;
  /// False if the fit stopped at `max_iter`.
  bool converged() const;

  std::string to_bytes(const Metadata& metadata = {}) const;
  static PrincipalCurve from_bytes(std::string_view bytes);

 private:
  struct Model;
  explicit PrincipalCurve(Model model);

  std::shared_ptr<const Model> model_;
};

}  // namespace localdr
