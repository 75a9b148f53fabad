#include "online/supervisor/switches.hpp"

#include <algorithm>

#include "online/learner/moments.hpp"
#include "online/storage.hpp"
#include "online/supervisor/change_test.hpp"
#include "online/supervisor/startup.hpp"

namespace localdr::online {

Switches::Switches(Index inputs)
    : last_(1, inputs), pace_(1, inputs), landing_(1, inputs), leaps_(1, inputs) {}

void Switches::start(const ConstRow& x) {
  last_.row() = x;
  pace_.row() = leaps_.row() = 0;
}

void Switches::add(const ConstRow& x, double news, bool missed, bool in_run) {
  // The news in which the model gets to know a value that it has missed, on all of its ground.
  constexpr double kAcquaintance = 300;
  const Scratch steps((x - last_.row()).abs());
  const auto leapt = (steps.row() / kGlitchDeviations).square() > pace_.row();
  patience_ = in_run ? kAcquaintance : std::max(0.0, patience_ - news);
  if (patience_ == 0) leaps_.row() = 0;
  if ((!in_run || explain()) && leapt.any()) {
    landing_.row() = x;
    leaps_.row() = leapt.select(steps.row(), 0.0);
    patience_ = missed ? kAcquaintance : kWitnesses;
  }
  leaps_.row() *= (kAlike * (x - landing_.row()).abs() < leaps_.row()).cast<double>();
  pace_.row() += (steps.row().square() - pace_.row()) / kWitnesses;
  flush(pace_);
  last_.row() = x;
}

Record Switches::record() const {
  Record record;
  record.set("last", last_).set("pace", pace_).set("landing", landing_).set("leaps", leaps_);
  return record.set("patience", patience_);
}

void Switches::restore(const Record& record) {
  restore_table(record, "last", last_);
  restore_non_negative(record, "pace", pace_);
  restore_table(record, "landing", landing_);
  restore_non_negative(record, "leaps", leaps_);
  patience_ = non_negative(record, "patience");
}

}  // namespace localdr::online
