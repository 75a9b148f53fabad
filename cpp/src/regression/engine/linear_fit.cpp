#include "regression/engine/linear_fit.hpp"

#include <algorithm>

#include "support/validation.hpp"

namespace localdr {

LinearFit::LinearFit(const TrainingSet& set, const BlockCenter& center, const LatentModel& model,
                     Index count)
    : anchor_(Eigen::Map<const Vector>(set.x.row(center.anchor), set.inputs())),
      at_anchor_(set.outputs()),
      slopes_(set.outputs(), set.inputs()) {
  model.slopes(std::min(count, model.count()), slopes_);
  for (Index j = 0; j < set.outputs(); ++j) {
    const double offset =
        center.y_mean(0, j) - dot(slopes_.data(j), center.x_mean.data(), set.inputs());
    at_anchor_[j] = set.targets.value_at(center.anchor, j, offset);
  }
}

LinearFit::LinearFit(const Record& record, const TrainingSet& set)
    : anchor_(record.vector("anchor", set.inputs())),
      at_anchor_(record.vector("at_anchor", set.outputs())),
      slopes_(record.table("slopes", set.outputs(), set.inputs())) {
  constexpr double kSteepest = 1e150;  // times any scaled value, it is still finite
  require_intact(anchor_.cwiseAbs().maxCoeff() <= kLargestValue &&
                     slopes_.matrix().cwiseAbs().maxCoeff() <= kSteepest,
                 "its global model is out of range");
}

Record LinearFit::record() const {
  return Record().set("anchor", anchor_).set("at_anchor", at_anchor_).set("slopes", slopes_);
}

void LinearFit::predict(const TrainingSet& set, const double* x, double* out,
                        Table& workspace) const {
  workspace.resize(1, set.inputs());
  set.x_scaling.offset(x, anchor_.data(), workspace.data());
  predict_from_offset(set, workspace, out);
}

void LinearFit::predict_from_offset(const TrainingSet& set, const Table& offset,
                                    double* out) const {
  for (Index j = 0; j < set.outputs(); ++j) {
    const double step = dot(slopes_.data(j), offset.data(), offset.stride());
    out[j] = clamp_to_finite(at_anchor_[j] + step * set.targets.scaling.units()[j]);
  }
}

}  // namespace localdr
