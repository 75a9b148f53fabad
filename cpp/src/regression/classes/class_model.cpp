#include "regression/classes/class_model.hpp"

#include <cmath>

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
    require_intact(model.sharpness && !votes.limits_trust() &&
                       votes.targets().outputs() == samples.classes,
                   "its scores do not match its classes");
  }
  if (record.has("calibration"))
    model.calibration.emplace(record.record("calibration"), samples, size_of(views));
  return model;
}

void ClassModel::save(Record& record) const {
  record.set("sharpness", sharpness);
  if (votes) record.set("votes", votes->record());
  if (calibration) record.set("calibration", calibration->record());
}

void ClassModel::calibrate(Job& job, const Samples& samples, std::vector<View>& views,
                           const Holdout& plan, const std::vector<Index>& tested,
                           const Matrix& probabilities) {
  if (tested.empty()) return;
  for (View& view : views) view.prepare_search(samples);
  job.expect(size_of(tested) * size_of(views));
  calibration.emplace(samples, tested, probabilities,
                      log_distances(job, samples, views, Targets(samples).only(plan.rows()),
                                    samples.x.select(tested), plan.withholding(tested)));
}

Matrix log_distances(Job& job, const Samples& samples, const std::vector<View>& views,
                     const Targets& targets, const MatrixView& queries, const RowFilter& filter) {
  // The distance to a single row would be small beside any replicate.
  constexpr Locality kNearest{3, Kernel::kUniform, {}};
  // In scaled units. It makes rows that coincide only a little nearer than those that nearly do.
  constexpr double kLeastDistance = 1e-6;
  Matrix result(queries.rows(), size_of(views));
  Matrix storage;
  for (Index v = 0; v < result.cols(); ++v) {
    const auto measure = [&](Index i, const Neighborhood& nearby) {
      result(i, v) = std::log(clamp_to_finite(as_vector(nearby.distances).mean()) + kLeastDistance);
    };
    weigh_queries(job, Context(samples, views[v], targets).euclidean(), kNearest,
                  views[v].see(queries, storage), filter, [&] { return measure; });
  }
  return result;
}

}  // namespace localdr
