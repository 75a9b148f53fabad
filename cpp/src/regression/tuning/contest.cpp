#include "regression/tuning/contest.hpp"
#include "support/order_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace localdr {

void Entries::append(const Entries& more) {
  const Index before = results.rows();
  const Index first_fit = fits.empty() ? 0 : fits.back() + 1;
  results.resize(before + more.results.rows(), more.results.cols());
  results.matrix().bottomRows(more.results.rows()) = more.results.matrix();
  for (const Index fit : more.fits) fits.push_back(first_fit + fit);
  is_local.insert(is_local.end(), more.is_local.begin(), more.is_local.end());
}

Entries Entries::only(const std::vector<Index>& chosen) const {
  Entries some{Table(size_of(chosen), results.cols()), {}, {}};
  for (const Index c : chosen) {
    some.results.row(size_of(some.fits)) = results.row(c);
    some.fits.push_back(fits[c]);
    if (!is_local.empty()) some.is_local.push_back(is_local[c]);
  }
  return some;
}

// Fits that are nearly alike share their weight. So only the lighter half of those with too little
// go at a time, and the others make up for them.
RowArray weigh(const Entries& entries, const Loss& loss, const RowArray& shares, double least,
               RowArray start) {
  RowArray weights = loss.best_weights(entries, shares, std::move(start));
  for (;;) {
    RowArray of_fit = RowArray::Zero(entries.fits.back() + 1);
    for (Index c = 0; c < weights.size(); ++c) of_fit[entries.fits[c]] += weights[c];
    const double enough = std::min(least * weights.sum(), of_fit.maxCoeff());
    std::vector<double> light;
    for (const double weight : of_fit) {
      if (weight > 0 && weight < enough) light.push_back(weight);
    }
    if (light.empty()) return weights;
    const double limit = quantile(light, 0.5);
    std::vector<Index> kept;
    for (Index c = 0; c < weights.size(); ++c) {
      if (weights[c] > 0 && of_fit[entries.fits[c]] > limit) kept.push_back(c);
    }
    const RowArray own = loss.best_weights(entries.only(kept), shares, weights(kept));
    weights.setZero();
    weights(kept) = own;
  }
}

CrossFit cross_fit(Job& job, const Entries& entries, const Loss& loss, const RowArray& shares,
                   std::vector<Index> parts, const RowArray& weights) {
  const Index columns = entries.results.cols();
  const Index width = columns / shares.size();
  CrossFit found{std::move(parts), Vector(columns), Vector(columns)};
  const auto fit_without = [&](Index part, Index /*end*/) {
    // The other parts keep some weight even if this one held nearly all of it.
    RowArray others = shares.max(std::numeric_limits<double>::min() * 1e100);
    const auto [first, last] = std::equal_range(found.parts.begin(), found.parts.end(), part);
    const Index begin = first - found.parts.begin();
    others.segment(begin, last - first).setZero();
    const RowArray own =
        weigh(entries, loss, others / others.sum(), loss.least_share(shares), weights);
    for (Index i = begin * width; i < (begin + (last - first)) * width; ++i) {
      const auto column = entries.results.matrix().col(i).transpose().array();
      found.results[i] = (own * column).sum();
      found.spreads[i] = std::sqrt((own * (column - found.results[i]).square()).sum());
    }
  };
  parallel_for(job, found.parts.back() + 1, 1, [&] { return fit_without; });
  return found;
}

}  // namespace localdr
