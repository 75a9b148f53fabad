#pragma once

#include "online/learner/model.hpp"

namespace localdr::online {

/// Learns which directions make the slopes change, so that fields are narrow along those and long
/// along the rest. The metric is Σ √weight · ΔᵀΔ over the fields, Δ being a field's
/// standardised slopes less the root's.
///
/// So that no update takes long, each sample takes a small step of an endless cycle: survey the
/// fields' slopes, measure their centers in the new metric, and adopt it.
class MetricLearner {
 public:
  MetricLearner(Index inputs, Index outputs);

  void step(Model& model);
  void restart();

  void archive(Archive& archive, Index fields);

 private:
  enum class Phase { kSurvey, kMeasure };

  void survey(const Model& model, Index index);
  void favor_relevant_inputs(const ContextState& context);
  void stage_metric(Model& model);

  Phase phase_ = Phase::kSurvey;
  Index next_field_ = 0;
  Table sum_;

  Table differences_;
};

}  // namespace localdr::online
