#include "online/learner/context.hpp"

namespace localdr::online {

ContextState::ContextState(Index outputs)
    : mean(1, outputs),
      variance(1, outputs),
      squared_error(1, outputs),
      lowest(1, outputs),
      highest(1, outputs),
      least_spread_(1, outputs),
      spread_(1, outputs),
      scale_(1, outputs),
      inverse_scale_(1, outputs) {}

void ContextState::restart(const ConstRow& y, double sample_weight, const ContextState* from,
                           const ConstRow& least_spread) {
  weight = sample_weight;
  path = 0;
  variance.row() = squared_error.row() = 0;
  least_spread_.row() = least_spread;
  for (Table* table : {&mean, &lowest, &highest}) table->row() = y;
  if (from != nullptr) {
    least_spread_.row() = least_spread.max(from->variance.row());
    lowest.row() = y.min(from->lowest.row());
    highest.row() = y.max(from->highest.row());
  }
  derive();
}

void ContextState::add(const ConstRow& y, const ConstRow& predicted, double sample_weight) {
  weight += sample_weight;
  const double share = sample_weight / weight;
  variance.row() = (1 - share) * (variance.row() + share * (y - mean.row()).square());
  mean.row() += share * (y - mean.row());
  squared_error.row() +=
      share * ((y - predicted).square().min(kLargestError) - squared_error.row());
  lowest.row() = lowest.row().min(y);
  highest.row() = highest.row().max(y);
  derive();
}

void ContextState::derive() {
  spread_.row() = variance.row().max(least_spread_.row());
  for (Index i = 0; i < spread_.cols(); ++i) set_scale(i, spread_(0, i), scale_, inverse_scale_);
}

void ContextState::archive(Archive& archive) {
  if (!archive.has("root", in_use())) return;
  archive.integer("root", root);
  if (archive.has("parent", parent != kNoContext))
    archive.integer("parent", parent, 0, kContexts - 1);
  if (archive.has("path")) archive.value("path", path);
  archive.non_negative("clock", clock);
  archive.non_negative("weight", weight);
  archive.value("mean", mean);
  archive.non_negative("variance", variance);
  archive.non_negative("squared_error", squared_error);
  archive.value("lowest", lowest);
  archive.value("highest", highest);
  archive.non_negative("parent_variance", least_spread_);
  if (!archive.is_restoring()) return;
  require_intact((lowest.row() <= highest.row()).all(), "the range of an output is empty");
  derive();
}

}  // namespace localdr::online
