#include "online/learner/context.hpp"

#include "online/learner/moments.hpp"
#include "online/storage.hpp"

namespace localdr::online {

Context::Context(Index outputs)
    : mean(1, outputs),
      variance(1, outputs),
      squared_error(1, outputs),
      lowest(1, outputs),
      highest(1, outputs),
      least_spread_(1, outputs),
      spread_(1, outputs),
      scale_(1, outputs),
      inverse_scale_(1, outputs) {}

void Context::restart(const ConstRow& y, double sample_weight, const Context* from,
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

void Context::add(const ConstRow& y, const ConstRow& predicted, double sample_weight) {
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

void Context::derive() {
  spread_.row() = variance.row().max(least_spread_.row());
  for (Index i = 0; i < spread_.cols(); ++i) set_scale(i, spread_(0, i), scale_, inverse_scale_);
}

Record Context::record() const {
  Record record;
  if (!in_use()) return record;
  if (parent != kNoContext) record.set("parent", parent);
  record.set("root", root).set("clock", clock).set("path", path).set("weight", weight);
  record.set("mean", mean).set("variance", variance).set("squared_error", squared_error);
  record.set("lowest", lowest).set("highest", highest);
  record.set("parent_variance", least_spread_);
  return record;
}

void Context::restore(const Record& record, Index fields) {
  if (!record.has("root")) return;
  root = record.integer("root", 0, fields - 1);
  if (record.has("parent")) parent = static_cast<int>(record.integer("parent", 0, kContexts - 1));
  clock = non_negative(record, "clock");
  path = record.optional_number("path").value_or(0);
  weight = non_negative(record, "weight");
  restore_table(record, "mean", mean);
  restore_table(record, "lowest", lowest);
  restore_table(record, "highest", highest);
  restore_non_negative(record, "variance", variance);
  restore_non_negative(record, "squared_error", squared_error);
  restore_non_negative(record, "parent_variance", least_spread_);
  require_intact((lowest.row() <= highest.row()).all(), "the range of an output is empty");
  derive();
}

}  // namespace localdr::online
