#include "regression/tuning/proposal.hpp"

#include <cmath>
#include <utility>

#include "linalg/products.hpp"
#include "regression/tuning/learnt_metric.hpp"

namespace localdr {
namespace {

// The slopes are smoothed over this share of the columns, as a standard deviation.
constexpr double kSmoothingShare = 0.01;
constexpr double kDeviationsSmoothed = 3;

RowArray smoothed(const RowArray& values) {
  const double deviation = kSmoothingShare * static_cast<double>(values.size());
  const auto reach = static_cast<Index>(std::ceil(kDeviationsSmoothed * deviation));
  const double end = static_cast<double>(reach) / deviation;
  const RowArray kernel = (-RowArray::LinSpaced(2 * reach + 1, -end, end).square() / 2).exp();
  Table rows(2, values.size() + 2 * reach + simd::kPadding);
  rows.row().segment(reach, values.size()) = values;
  correlate(ConstRow(kernel.data(), kernel.size()), rows.data(), rows.data(1), values.size());
  return rows.row(1).head(values.size());
}

}  // namespace

Table Proposal::column_weights(FoldFitter& folds) const {
  Table weights(is_focused() ? folds.size() : 0, view.scaling().cols());
  weights.matrix().setOnes();
  Table scaled(1, weights.cols());
  for (Index round = 0; round < focus_rounds; ++round) {
    const std::vector<GlobalFit> fits = folds.fit({focus_components}, weights);
    for (Index f = 0; f < folds.size(); ++f) {
      const LatentModel& model = fits[f].model();
      scaled.resize(model.output_loadings.cols(), weights.cols());
      model.slopes(model.count(), scaled);
      const RowArray slopes = scaled.row() * weights.row(f);
      const double steepest = slopes.abs().maxCoeff();
      if (!(steepest > 0)) continue;
      const RowArray sizes = smoothed((slopes / steepest).square()).sqrt();
      weights.row(f) = (sizes / sizes.maxCoeff()).max(Scaling::kLeastWeight);
    }
  }
  return weights;
}

void Proposal::compact(const Samples& samples) {
  // Column weights tell the columns apart, and so do the kernels' metrics for few columns.
  if (is_focused() || (breadth.has_kernels && samples.end() <= LearntMetrics::kMostColumnsKept))
    return;
  if (std::optional<View> fewer = view.compact(samples)) view = std::move(*fewer);
}

View Proposal::focused(const Samples& samples, const Targets& targets) const {
  const Neighborhood rows = global_rows(targets);
  FoldFitter all(view.set(samples, targets), {}, rows.rows, {rows});
  return view.weighted(column_weights(all).row());
}

}  // namespace localdr
