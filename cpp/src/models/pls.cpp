// Locally weighted partial least squares: equation 6 of Schaal, Vijayakumar and Atkeson.
// The block's rows carry √w, so the paper's XᵀWy is Xᵀy here.

#include <cmath>

#include "models/deflation.hpp"
#include "models/method.hpp"
#include "models/pls_direction.hpp"

namespace localdr {
namespace {

class Pls final : public LocalMethod {
 public:
  void prepare(WeightedBlock& block, ComponentLimit limit) override {
    const double converged = kConvergedShare * std::sqrt(block.output_variance());
    // Most class indicators are constant in a neighbourhood, and need no work.
    const Index outputs = block.outputs();
    block.keep_varying_outputs(varying_);
    data_.start(block.x, block.y, block.rounding.data(), block.inputs(), block.input_variance(),
                model_);
    while (!varying_.empty() && !limit.reached_by(model_) && !data_.exhausted()) {
      const double covariance = u_.find(data_.cross());                // u = Xᵀy, normalised
      if (!(covariance > 0) || !data_.project(u_.direction())) break;  // s = X u
      if (covariance <= converged * std::sqrt(data_.score_variance())) {
        model_.drop_component();
        break;
      }
      data_.regress_on_score();    // b = sᵀy / sᵀs;  p = Xᵀs / sᵀs
      data_.subtract_component();  // y ← y − b s;  X ← X − s pᵀ
    }
    model_.widen_outputs(varying_, outputs);
  }

  const LatentModel& model(Index /*count*/) override { return model_; }

 private:
  std::vector<Index> varying_;
  Deflation data_;
  PlsDirection u_;
  LatentModel model_;
};

}  // namespace

std::unique_ptr<LocalMethod> make_pls() { return std::make_unique<Pls>(); }

}  // namespace localdr
