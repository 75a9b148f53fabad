// Exponential weights are taken relative to the nearest row, so they cannot all underflow.

#include "neighbors/kernel_weights.hpp"

#include <cmath>
#include <limits>

#include "linalg/products.hpp"
#include "neighbors/distance_kernels.hpp"

namespace localdr {
namespace {

constexpr double kTricubeBandwidth = 1.1;  // leaves the last neighbour a little weight
constexpr double kGaussianShareOfFarthest = 0.5;
constexpr double kKimBandwidth = 1;
constexpr double kLesnoffBandwidth = 2;
constexpr double kMadToDeviation = 1.4826;  // for normal data
constexpr double kLesnoffCutoff = 4;        // deviations beyond the median
constexpr double kLesnoffFloor = 1e-4;

// Each kernel returns false if its width is zero or every weight vanishes.
class Weigher {
 public:
  explicit Weigher(Neighborhood& neighborhood)
      : neighborhood_(neighborhood),
        n_(neighborhood.size()),
        d_(neighborhood.distances.data(), n_),
        w_(neighborhood.weights.data(), n_),
        nearest_(d_.minCoeff()) {}

  bool tricube(double bandwidth) {
    const double radius = bandwidth * d_.maxCoeff();
    if (!(neighborhood_.tied_with(nearest_) < radius) || !invertible(radius)) return false;
    w_ = d_;
    apply_tricube(w_, radius);
    return true;
  }

  bool gaussian(std::optional<double> bandwidth) {
    const double width = bandwidth ? *bandwidth : kGaussianShareOfFarthest * d_.maxCoeff();
    if (!resolved(width, nearest_)) return false;
    w_ = (nearest_ - d_) * (1 / width) * (d_ + nearest_) * (0.5 / width);
    exponentiate_negatives(w_);
    return true;
  }

  bool kim(double bandwidth) {
    if (n_ < 2) return false;
    const double deviation =
        std::sqrt((d_ - d_.mean()).square().sum() / static_cast<double>(n_ - 1));
    return decay(bandwidth, deviation);
  }

  bool lesnoff(double bandwidth, OrderStatistics& order) {
    const double median = order.median(d_.data(), n_);
    w_ = (d_ - median).abs();
    const double deviation = kMadToDeviation * order.median(w_.data(), n_);
    if (!resolved(deviation, median) || !decay(bandwidth, deviation)) return false;
    w_ = (d_ > median + kLesnoffCutoff * deviation).select(0.0, w_).max(kLesnoffFloor);
    return true;
  }

  void share_among_nearest() { w_ = (d_ <= neighborhood_.tied_with(nearest_)).cast<double>(); }

 private:
  static bool invertible(double width) { return width >= std::numeric_limits<double>::min(); }

  // A width within the rounding of the distances is zero.
  bool resolved(double width, double distance) const {
    return invertible(width) && distance + width > neighborhood_.tied_with(distance);
  }

  bool decay(double bandwidth, double deviation) {
    if (!resolved(deviation, nearest_) || !resolved(bandwidth * deviation, nearest_)) return false;
    w_ = (nearest_ - d_) * (1 / (bandwidth * deviation));
    exponentiate_negatives(w_);
    return true;
  }

  const Neighborhood& neighborhood_;
  const Index n_;
  const ConstRow d_;
  Row w_;
  const double nearest_;
};

}  // namespace

void set_kernel_weights(Kernel kernel, std::optional<double> bandwidth, Neighborhood& neighborhood,
                        OrderStatistics& order) {
  neighborhood.weights.resize(neighborhood.size());
  Weigher weigher(neighborhood);
  bool weighed = true;
  switch (kernel) {
    case Kernel::kTricube:
      weighed = weigher.tricube(bandwidth.value_or(kTricubeBandwidth));
      break;
    case Kernel::kGaussian:
      weighed = weigher.gaussian(bandwidth);
      break;
    case Kernel::kKim:
      weighed = weigher.kim(bandwidth.value_or(kKimBandwidth));
      break;
    case Kernel::kLesnoff:
      weighed = weigher.lesnoff(bandwidth.value_or(kLesnoffBandwidth), order);
      break;
    case Kernel::kUniform:
      neighborhood.weights.assign(neighborhood.size(), 1.0);
      break;
  }
  if (!weighed) weigher.share_among_nearest();
}

}  // namespace localdr
