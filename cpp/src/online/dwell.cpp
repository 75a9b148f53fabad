#include "online/dwell.hpp"

#include <algorithm>

#include "online/storage.hpp"

namespace localdr::online {

PerLevel<double> Dwell::observe(const Scratch& x, const Atlas& atlas) {
  PerLevel<double> weights{};
  Scratch moved(anchors_.cols());
  for (int level = 0; level <= kLevels; ++level) {
    moved.row() = x.row() - anchors_.row(level);
    if (atlas.squared_length(moved) > kDwellShare * kSquaredRadii[level]) {
      anchors_.row(level) = x.row();
      stays_[level] = 0;
    }
    const double ratio = std::min(1.0, kPatience / static_cast<double>(++stays_[level]));
    weights[level] = ratio * ratio;
  }
  return weights;
}

void Dwell::write(Writer& writer) const {
  write_values(writer, anchors_);
  for (const Index stay : stays_) writer.integer(stay);
}

void Dwell::read(Reader& reader) {
  read_values(reader, anchors_);
  for (Index& stay : stays_) stay = read_tally(reader);
}

}  // namespace localdr::online
