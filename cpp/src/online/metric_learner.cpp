#include "online/metric_learner.hpp"

#include <algorithm>
#include <cmath>

#include "online/storage.hpp"

namespace localdr::online {

MetricLearner::MetricLearner(Index inputs, Index outputs)
    : sum_(inputs, inputs), differences_(outputs, inputs) {}

void MetricLearner::step(Model& model, Index samples_seen) {
  const Index fields = model.atlas.size();
  if (phase_ == Phase::kSurvey) {
    const Index end = std::min(next_field_ + kSurveyedPerSample, fields);
    for (; next_field_ < end; ++next_field_) survey(model, model.fields[next_field_]);
    if (next_field_ < fields) return;
    stage_metric(model, samples_seen);
    phase_ = Phase::kMeasure;
    next_field_ = 0;
    return;
  }
  const Index end = std::min(next_field_ + kMeasuredPerSample, fields);
  for (; next_field_ < end; ++next_field_) model.atlas.measure(next_field_);
  if (next_field_ == fields) {
    model.atlas.adopt();
    restart();
  }
}

void MetricLearner::restart() {
  phase_ = Phase::kSurvey;
  next_field_ = 0;
  sum_.set_zero(sum_.rows(), sum_.cols());
}

void MetricLearner::survey(const Model& model, const Field& field) {
  const Field& root = model.fields[0];
  if (&field == &root || !model.parts.learned_metric) return;
  const Index p = model.inputs();
  const Index m = model.outputs();
  differences_.set_zero(m, p);
  // The root of √weight. By weight itself, a few coarse fields would outvote all the fine ones.
  const double root_weight = std::sqrt(std::sqrt(field.moments.weight * model.fading(field)));
  field.add_slopes(1, 0, m, differences_.out());
  for (Index i = 0; i < m; ++i) {
    root.add_slopes(field.shares(kCoarse, i) - 1, i, 1, differences_.out(i));
    differences_.row(i) *= model.scales.input() * model.scales.inverse_output()[i];
    const double steepness = squared_norm(differences_.data(i), differences_.stride());
    differences_.row(i) *= root_weight * kSteepestSlope / std::max(kSteepestSlope, steepness);
  }
  simd::kernels().linear.multiply(differences_.left_transposed(), differences_.right(), sum_.out(),
                                  p, p, m, simd::Store::kAdd);
}

void MetricLearner::stage_metric(Model& model, Index samples_seen) {
  const Index p = model.inputs();
  const double trace = sum_.matrix().trace();
  sum_.matrix() *= trace > kSmallestScale ? 1 / trace : 0;
  sum_.matrix().diagonal().array() +=
      (kMetricFloor + kMetricPriorSamples / static_cast<double>(samples_seen)) /
      static_cast<double>(p);
  const ConstRow inverse = model.scales.inverse_input();
  for (Index j = 0; j < p; ++j) sum_.row(j) *= inverse[j] * inverse;
  model.atlas.stage(sum_);
}

Record MetricLearner::record() const {
  Record record;
  record.set("phase", phase_).set("next_field", next_field_).set("sum", packed(sum_));
  return record;
}

void MetricLearner::restore(const Record& record, Index fields) {
  phase_ = record.choice("phase", Phase::kMeasure);
  next_field_ = record.integer("next_field", 0, fields);
  restore_triangle(record, "sum", sum_);
  mirror_triangle(sum_);
}

}  // namespace localdr::online
