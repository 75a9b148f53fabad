#include "online/supervisor/switches.hpp"

#include <algorithm>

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
  // The news that the model needs to learn a new value's effect across the other inputs.
  constexpr double kRelearning = 300;
  const Scratch steps((x - last_.row()).abs());
  const auto leapt = (steps.row() / kGlitchDeviations).square() > pace_.row();
  patience_ = in_run ? kRelearning : std::max(0.0, patience_ - news);
  if (patience_ == 0) leaps_.row() = 0;
  if ((!in_run || explain()) && leapt.any()) {
    landing_.row() = x;
    leaps_.row() = leapt.select(steps.row(), 0.0);
    patience_ = missed ? kRelearning : kWitnesses;
  }
  leaps_.row() *= (kAlike * (x - landing_.row()).abs() < leaps_.row()).cast<double>();
  pace_.row() += (steps.row().square() - pace_.row()) / kWitnesses;
  flush(pace_);
  last_.row() = x;
}

void Switches::archive(Archive& archive) {
  archive.value("last", last_);
  archive.non_negative("pace", pace_);
  archive.value("landing", landing_);
  archive.non_negative("leaps", leaps_);
  archive.non_negative("patience", patience_);
}

}  // namespace localdr::online
