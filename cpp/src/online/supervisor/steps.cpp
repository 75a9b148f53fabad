#include "online/supervisor/steps.hpp"

#include "online/learner/moments.hpp"
#include "online/storage.hpp"

namespace localdr::online {

Steps::Steps(Index columns)
    : last_(1, columns), squared_steps_(1, columns), moves_(1, columns), doubted_(1, columns) {}

void Steps::start(const ConstRow& values) {
  last_.row() = values;
  total_ = 0;
  squared_steps_.row() = moves_.row() = doubted_.row() = 0;
}

void Steps::add(const ConstRow& values, double news) {
  constexpr double kStepMemory = 20;
  const auto moved = values != last();
  // A flag that holds its value is not smooth, unless the whole stream stands still.
  const bool still = !moved.any();
  Row squares = squared_steps_.row();
  for (Index j = 0; j < values.size(); ++j) {
    const double step = values[j] - last()[j];
    if (step != 0 || still) squares[j] += (step * step - squares[j]) / kStepMemory;
  }
  flush(squared_steps_);
  total_ += news;
  moves_.row() += news * moved.cast<double>();
  last_.row() = values;
}

// Such a column has no scale to judge by. Few moves are doubted, since a rare switch is real, but
// enough for the `ChangeTest` to tell whether they last.
bool Steps::doubts(const ConstRow& values, const ConstRow& mean, const ConstRow& scale) {
  constexpr double kDoubtedMoves = 10;
  const auto moved = scale == 0 && (values - mean).abs() >= kSmallestScale;
  doubted_.row() += moved.cast<double>();
  return (moved && doubted_.row() <= kDoubtedMoves).any();
}

Record Steps::record() const {
  Record record;
  record.set("last", last_).set("squared_steps", squared_steps_).set("total", total_);
  record.set("moves", moves_).set("doubted", doubted_);
  return record;
}

void Steps::restore(const Record& record) {
  restore_table(record, "last", last_);
  restore_non_negative(record, "squared_steps", squared_steps_);
  total_ = non_negative(record, "total");
  restore_non_negative(record, "moves", moves_);
  restore_non_negative(record, "doubted", doubted_);
}

}  // namespace localdr::online
