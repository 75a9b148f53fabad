#include "models/method.hpp"

#include <array>
#include <numeric>

#include "support/validation.hpp"

namespace localdr {

void WeightedBlock::join(const Table& factors, Table& z) const {
  z.resize(0, 0);  // so that growing frees the old storage first
  z.resize(x.rows(), inputs() + outputs());
  for (Index i = 0; i < x.rows(); ++i) {
    multiply_elements(x.data(i), factors.data(), z.data(i), inputs());
    for (Index j = 0; j < outputs(); ++j) z(i, inputs() + j) = y(j, i) * factors(0, inputs() + j);
  }
}

void WeightedBlock::keep_varying_outputs(std::vector<Index>& kept) {
  kept.clear();
  for (Index j = 0; j < outputs(); ++j) {
    if ((y.row(j) == 0).all()) continue;
    y.row(size_of(kept)) = y.row(j);
    kept.push_back(j);
  }
  y.resize(size_of(kept), y.cols());
}

bool ComponentLimit::reached_by(const LatentModel& model) const {
  // Nine of ten equal components explain 0.9, whichever way their sum rounds.
  constexpr double kRounding = 1e-12;
  if (model.count() >= count) return true;
  return share < 1 && model.count() > 0 &&
         std::accumulate(model.explained.begin(), model.explained.end(), kRounding) >= share;
}

const MethodTraits& traits_of(Method method) {
  static const auto all = [] {
    MethodTraits pls{[](const ModelOptions&) { return make_pls(); }};
    pls.follows_y = true;

    MethodTraits pcr{[](const ModelOptions&) { return make_pcr(); }};
    pcr.is_principal = true;

    MethodTraits pca{[](const ModelOptions&) { return make_joint_pca(); }};
    pca.is_principal = true;
    pca.block_copies = 2;

    // Factor analysis refits for each count, and takes hundreds of times as long as PLS.
    MethodTraits fa{[](const ModelOptions& o) { return make_factor_analysis(o.max_iter, o.tol); }};
    fa.unitless_scores = true;
    fa.block_copies = 2;
    fa.first_counts = {1, 2, 3, 5, 8, 12};
    fa.steps_per_round = 2;
    fa.most_components = 24;
    fa.most_tested = 64;
    fa.most_folds = 3;

    return std::array{pls, pcr, pca, fa};  // in the order of `Method`
  }();
  require(method >= Method::kPls && method <= kLastMethod, "unknown method");
  return all[static_cast<std::size_t>(method)];
}

}  // namespace localdr
