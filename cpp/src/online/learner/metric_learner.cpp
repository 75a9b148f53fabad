#include "online/learner/metric_learner.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/products.hpp"

namespace localdr::online {

MetricLearner::MetricLearner(Index inputs, Index outputs)
    : sum_(inputs, inputs), differences_(outputs, inputs) {}

void MetricLearner::step(Model& model) {
  const Index fields = model.atlas.size();
  if (phase_ == Phase::kSurvey) {
    const Index end = std::min(next_field_ + kSurveyedPerSample, fields);
    for (; next_field_ < end; ++next_field_) survey(model, next_field_);
    if (next_field_ < fields) return;
    stage_metric(model);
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

void MetricLearner::survey(const Model& model, Index index) {
  const int owner = model.atlas.context(index);
  if (model.atlas.level(index) == 0 || (owner != model.current && owner != model.standalone()))
    return;
  const ContextState& context = model.contexts[owner];
  const Field& field = model.fields[index];
  const Field& root = model.fields[context.root];
  const Index p = model.inputs();
  const Index m = model.outputs();
  differences_.set_zero(m, p);
  // The differences are squared below, so a field counts by the square root of its weight. By the
  // weight itself, a few coarse fields would outvote all the fine ones.
  const double factor = std::sqrt(std::sqrt(field.moments.weight * Model::fading(field, context)));
  field.add_slopes(1, 0, m, differences_.out());
  for (Index i = 0; i < m; ++i) {
    root.add_slopes(field.shares(kCoarse, i) - 1, i, 1, differences_.out(i));
    differences_.row(i) *= model.scales.scale() * context.inverse_scale()[i];
    const double steepness = squared_norm(differences_.data(i), differences_.stride());
    differences_.row(i) *= factor * kSteepestSlope / std::max(kSteepestSlope, steepness);
  }
  add_product(transposed(differences_), differences_, sum_);
}

// While the model explains little, its slopes are mostly noise, which spreads evenly over the
// inputs and hides the few that matter. Scaling each input by a power of its own share lifts those
// out. The power falls to 0 as the model improves, since it would distort a metric that is well
// known.
void MetricLearner::favor_relevant_inputs(const ContextState& context) {
  const double unexplained = context.unexplained().mean();
  const double power = kRelevancePower * unexplained * unexplained * unexplained;
  Scratch factors(sum_.rows());
  for (Index j = 0; j < sum_.rows(); ++j) factors[j] = std::pow(std::max(0.0, sum_(j, j)), power);
  for (Index j = 0; j < sum_.rows(); ++j) sum_.row(j) *= factors[j] * factors.row();
}

void MetricLearner::stage_metric(Model& model) {
  const Index p = model.inputs();
  const auto scale_to_unit_trace = [&] {
    const double trace = sum_.matrix().trace();
    sum_.matrix() *= trace > kSmallestScale ? 1 / trace : 0;
  };
  const ContextState& standalone = model.contexts[model.standalone()];
  scale_to_unit_trace();
  favor_relevant_inputs(standalone);
  scale_to_unit_trace();
  const double samples =
      standalone.weight + (model.current == model.standalone() ? 0 : model.context().weight);
  sum_.matrix().diagonal().array() +=
      (kMetricFloor + kMetricPriorSamples / std::max(1.0, samples)) / static_cast<double>(p);
  const ConstRow inverse = model.scales.inverse();
  for (Index j = 0; j < p; ++j) sum_.row(j) *= inverse[j] * inverse;
  model.atlas.stage(sum_);
}

void MetricLearner::archive(Archive& archive, Index fields) {
  archive.integer("phase", phase_, 0, static_cast<Index>(Phase::kMeasure));
  archive.integer("next_field", next_field_, 0, fields);
  archive.triangle("sum", sum_, Archive::Triangle::kSymmetric);
}

}  // namespace localdr::online
