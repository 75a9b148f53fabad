#include "regression/tuning/proposal.hpp"

#include <cmath>

#include "linalg/products.hpp"
#include "regression/tuning/count_search.hpp"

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

View Proposal::focused(const Samples& samples, const Targets& targets) const {
  RowArray weights = RowArray::Ones(view.scaling().cols());
  for (Index round = 0; round < focus_rounds; ++round) {
    const Scaling scaling = view.scaling().weighted(weights);
    const LinearFit fit =
        fit_global({view.rows(samples), scaling, targets}, {}, {focus_components});
    const RowArray slopes = fit.slopes().row() * weights;
    const double steepest = slopes.abs().maxCoeff();
    if (!(steepest > 0)) break;
    weights = smoothed((slopes / steepest).square()).sqrt();
    weights = (weights / weights.maxCoeff()).max(Scaling::kLeastWeight);
  }
  return view.weighted(weights);
}

}  // namespace localdr
