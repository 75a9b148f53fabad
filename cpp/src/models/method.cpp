#include "models/method.hpp"

#include <numeric>

#include "support/validation.hpp"

namespace localdr {

void WeightedBlock::join(const Table& factors, Table& z) const {
  z.resize(x.rows(), inputs() + outputs());
  for (Index i = 0; i < x.rows(); ++i) {
    multiply_elements(x.data(i), factors.data(), z.data(i), inputs());
    for (Index j = 0; j < outputs(); ++j) z(i, inputs() + j) = y(j, i) * factors(0, inputs() + j);
  }
}

bool ComponentLimit::reached_by(const LatentModel& model) const {
  // Nine of ten equal components explain 0.9, whichever way their sum rounds.
  constexpr double kRounding = 1e-12;
  if (model.count() >= count) return true;
  return share < 1 && model.count() > 0 &&
         std::accumulate(model.explained.begin(), model.explained.end(), kRounding) >= share;
}

std::unique_ptr<LocalMethod> make_method(const ModelOptions& options) {
  switch (options.method) {
    case Method::kPls:
      return make_pls();
    case Method::kPcr:
      return make_pcr();
    case Method::kPca:
      return make_joint_pca();
    case Method::kFa:
      return make_factor_analysis(options.max_iter, options.tol);
  }
  refuse("unknown method");
}

}  // namespace localdr
