// Locally weighted principal component regression: equations 7 and 8 of Schaal, Vijayakumar and
// Atkeson. The scores are uncorrelated, so equation 8 is one regression on each in turn.

#include "models/principal_components.hpp"

namespace localdr {
namespace {

class Pcr final : public LocalMethod {
 public:
  void prepare(WeightedBlock& block, ComponentLimit limit) override {
    components_.extract(block.x, block.y, block.rounding.data(), block.inputs(),
                        block.input_variance(), limit, model_);
  }

  const LatentModel& model(Index /*count*/) override { return model_; }

 private:
  PrincipalComponents components_;
  LatentModel model_;
};

}  // namespace

std::unique_ptr<LocalMethod> make_pcr() { return std::make_unique<Pcr>(); }

}  // namespace localdr
