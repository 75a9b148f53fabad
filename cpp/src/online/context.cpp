#include "online/context.hpp"

#include "online/moments.hpp"
#include "online/storage.hpp"

namespace localdr::online {

Context::Context(Index inputs, Index outputs)
    : mean(1, outputs),
      variance(1, outputs),
      squared_error(1, outputs),
      lowest(1, outputs),
      highest(1, outputs),
      earned(1, outputs),
      latest_x(1, inputs),
      latest_target(1, outputs),
      parent_variance_(1, outputs),
      spread_(1, outputs),
      scale_(1, outputs),
      inverse_scale_(1, outputs) {}

void Context::restart(const ConstRow& y, double sample_weight, const Context* from) {
  seamless = false;
  familiarity = 0;
  weight = sample_weight;
  for (Table* table : {&variance, &squared_error, &earned, &parent_variance_}) table->row() = 0;
  for (Table* table : {&mean, &lowest, &highest}) table->row() = y;
  if (from != nullptr) {
    parent_variance_.row() = from->variance.row();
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
  spread_.row() = variance.row().max(parent_variance_.row());
  for (Index i = 0; i < spread_.cols(); ++i) set_scale(i, spread_(0, i), scale_, inverse_scale_);
}

Record Context::record() const {
  Record record;
  if (!in_use()) return record;
  if (parent != kNoContext) record.set("parent", parent);
  record.set("root", root).set("seamless", seamless).set("clock", clock);
  record.set("familiarity", familiarity).set("weight", weight);
  record.set("mean", mean).set("variance", variance).set("squared_error", squared_error);
  record.set("lowest", lowest).set("highest", highest).set("earned", earned);
  record.set("latest_x", latest_x).set("latest_target", latest_target);
  record.set("parent_variance", parent_variance_);
  return record;
}

void Context::restore(const Record& record, Index fields) {
  if (!record.has("root")) return;
  root = record.integer("root", 0, fields - 1);
  if (record.has("parent")) parent = static_cast<int>(record.integer("parent", 0, kContexts - 1));
  seamless = record.flag("seamless");
  familiarity = non_negative(record, "familiarity");
  clock = non_negative(record, "clock");
  weight = non_negative(record, "weight");
  restore_table(record, "mean", mean);
  restore_table(record, "latest_x", latest_x);
  restore_table(record, "latest_target", latest_target);
  restore_table(record, "lowest", lowest);
  restore_table(record, "highest", highest);
  restore_non_negative(record, "variance", variance);
  restore_non_negative(record, "squared_error", squared_error);
  restore_non_negative(record, "earned", earned);
  restore_non_negative(record, "parent_variance", parent_variance_);
  require_intact(familiarity <= 1 && earned.row().maxCoeff() <= 1, "a share is above 1");
  require_intact((lowest.row() <= highest.row()).all(), "the range of an output is empty");
  require_intact(!seamless || parent != kNoContext, "a context lacks its parent");
  derive();
}

}  // namespace localdr::online
