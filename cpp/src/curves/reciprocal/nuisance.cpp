#include "curves/reciprocal/nuisance.hpp"

#include <utility>
#include <vector>

#include "curves/rows/axes.hpp"

namespace localdr::curves {
namespace {

// Enough for two turns, so that a direction in which the curve winds does not look unrelated.
constexpr double kTestDf = 10;
// Scatter is wide if its variance is at least this share of what the whole curve explains.
constexpr double kWideShare = 0.1;
// A direction is unrelated if the index explains less of it than this share, plus this many times
// what a smooth explains of pure noise.
constexpr double kUnrelatedShare = 0.02;
constexpr double kChanceFactor = 2;

}  // namespace

Table nuisance_axes(const Cloud& cloud, const Vector& index, Job& job) {
  const Smooth fitted = smooth(cloud, index, Smoothness::fixed(kTestDf), job);
  Table explained = fitted.spline.at(index);
  Table unexplained = cloud.points;
  unexplained.matrix() -= explained.matrix();
  const Axes scatter = principal_axes({std::move(unexplained), cloud.weights}, kMostSignalAxes);
  const Cloud curve(std::move(explained), cloud.weights);

  const double limit =
      kUnrelatedShare + kChanceFactor * fitted.df / static_cast<double>(cloud.rows());
  std::vector<Index> unrelated;
  double signal = curve.variance;
  for (Index k = 0; k < scatter.variances.size(); ++k) {
    const double along = mean(scores(curve, scatter.directions.data(k)).cwiseAbs2(), cloud.weights);
    if (along >= limit * scatter.variances[k]) continue;
    unrelated.push_back(k);
    signal -= along;
  }
  while (!unrelated.empty() && scatter.variances[unrelated.back()] < kWideShare * signal) {
    unrelated.pop_back();
  }
  if (size_of(unrelated) == cloud.cols()) unrelated.clear();
  return gather(scatter.directions.matrix(), unrelated);
}

}  // namespace localdr::curves
