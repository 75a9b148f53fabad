#include "regression/classes/class_model.hpp"

namespace localdr {

ClassModel ClassModel::from(const Record& record, const Samples& samples,
                            const std::vector<View>& views) {
  // Times any distance, it is still finite.
  constexpr double kSharpest = 1e6;
  ClassModel model;
  model.sharpness = record.optional_number("sharpness");
  require_intact(model.sharpness.value_or(1) > 0 && model.sharpness.value_or(1) <= kSharpest,
                 "its sharpness is out of range");
  if (record.has("votes")) {
    const Stack& votes = model.votes.emplace(record.record("votes"), samples, views);
    require_intact(model.sharpness && !votes.limits_trust() && votes.spotters() > 0 &&
                       votes.targets().outputs() == samples.classes,
                   "its scores do not match its classes");
  }
  if (record.has("calibration") && model.sharpness)
    model.calibration.emplace(record.record("calibration"), samples,
                              model.votes ? model.votes->spotters() : 1);
  return model;
}

void ClassModel::save(Record& record) const {
  record.set("sharpness", sharpness);
  if (votes) record.set("votes", votes->record());
  if (calibration) record.set("calibration", calibration->record());
}

}  // namespace localdr
