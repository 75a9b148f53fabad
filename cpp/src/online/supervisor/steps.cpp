#include "online/supervisor/steps.hpp"

#include "support/chance.hpp"

namespace localdr::online {

Steps::Steps(Index columns)
    : last_(1, columns), squared_steps_(1, columns), moves_(1, columns), doubted_(1, columns) {}

void Steps::start(const ConstRow& values) {
  last_.row() = values;
  total_ = 0;
  squared_steps_.row() = moves_.row() = doubted_.row() = 0;
}

void Steps::add(const ConstRow& values, double news) {
  const auto moved = values != last();
  // A flag that holds its value is not smooth, unless the whole stream stands still.
  const bool still = !moved.any();
  Row squares = squared_steps_.row();
  for (Index j = 0; j < values.size(); ++j) {
    const double step = values[j] - last()[j];
    if (step != 0 || still) squares[j] += (step * step - squares[j]) / kWitnesses;
  }
  flush(squared_steps_);
  total_ += news;
  moves_.row() += news * moved.cast<double>();
  last_.row() = values;
}

// A column that has been constant has no scale to judge by. Only its first moves are doubted, since
// a rare switch is real. They are enough for the `ChangeTest` to tell whether they last.
bool Steps::doubts(const ConstRow& values, const ConstRow& mean, const ConstRow& scale) {
  const auto moved = scale == 0 && (values - mean).abs() >= kSmallestScale;
  doubted_.row() += moved.cast<double>();
  return (moved && 2 * doubted_.row() <= kWitnesses).any();
}

void Steps::archive(Archive& archive) {
  archive.value("last", last_);
  archive.non_negative("squared_steps", squared_steps_);
  archive.non_negative("total", total_);
  archive.non_negative("moves", moves_);
  archive.non_negative("doubted", doubted_);
}

}  // namespace localdr::online
