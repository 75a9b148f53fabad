#include "online/startup.hpp"

#include "online/storage.hpp"

namespace localdr::online {
namespace {

void widen(Table& bounds, const SampleView& sample, bool afresh) {
  const auto values = sample.transpose().array();
  if (afresh) bounds.row(0) = bounds.row(1) = values;
  bounds.row(0) = bounds.row(0).min(values);
  bounds.row(1) = bounds.row(1).max(values);
}

bool spans_a_sliver(const Table& bounds, const ConstRow& inverse_scale) {
  const auto span = (bounds.row(1) - bounds.row(0)) * inverse_scale;
  return (inverse_scale > 0 && span < 1 / kGlitchDeviations).any();
}

}  // namespace

bool Startup::was_false(const SampleView& x, const SampleView& y, Index number,
                        const Model& model) {
  if (number > kStartupSamples) return false;
  widen(x_bounds_, x, number <= kFarRun + 1);
  widen(y_bounds_, y, number <= kFarRun + 1);
  return number == kStartupSamples &&
         ((!model.scales.given() && spans_a_sliver(x_bounds_, model.scales.inverse())) ||
          spans_a_sliver(y_bounds_, model.context().inverse_scale()));
}

Record Startup::record() const {
  return Record().set("x_bounds", x_bounds_).set("y_bounds", y_bounds_);
}

void Startup::restore(const Record& record) {
  restore_table(record, "x_bounds", x_bounds_);
  restore_table(record, "y_bounds", y_bounds_);
}

}  // namespace localdr::online
