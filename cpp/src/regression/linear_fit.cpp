#include "regression/linear_fit.hpp"

#include <algorithm>

#include "support/validation.hpp"

namespace localdr {

LinearFit::LinearFit(const TrainingSet& set, const BlockCenter& center, const LatentModel& model,
                     Index count)
    : anchor_(Eigen::Map<const Vector>(set.rows.x(center.anchor), set.inputs())),
      at_anchor_(set.outputs()),
      slopes_(set.outputs(), set.inputs()) {
  model.slopes(std::min(count, model.count()), slopes_.out());
  for (Index j = 0; j < set.outputs(); ++j) {
    const double offset =
        center.y_mean(0, j) - dot(slopes_.data(j), center.x_mean.data(), set.inputs());
    at_anchor_[j] = set.y_from(center.anchor, j, offset);
  }
}

LinearFit::LinearFit(Reader& reader, const TrainingSet& set)
    : anchor_(reader.vector(set.inputs())),
      at_anchor_(reader.vector(set.outputs())),
      slopes_(reader.table(set.outputs(), set.inputs())) {
  constexpr double kSteepest = 1e150;  // times any working value, it is still finite
  Reader::check(anchor_.cwiseAbs().maxCoeff() <= kLargestValue &&
                    slopes_.matrix().cwiseAbs().maxCoeff() <= kSteepest,
                "its global model is out of range");
}

void LinearFit::write(Writer& writer) const {
  writer.vector(anchor_);
  writer.vector(at_anchor_);
  writer.matrix(slopes_.matrix());
}

void LinearFit::predict(const TrainingSet& set, const double* x, double* out,
                        Table& workspace) const {
  workspace.resize(1, set.inputs());
  set.x_scaling.offset(x, anchor_.data(), workspace.data());
  dot_rows(slopes_, set.outputs(), workspace.data(), out);
  for (Index j = 0; j < set.outputs(); ++j)
    out[j] = finite(at_anchor_[j] + out[j] * set.y_scaling.units()[j]);
}

}  // namespace localdr
