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

Record Dwell::record() const {
  return Record()
      .set("anchors", anchors_)
      .set("stays", std::vector<Index>(stays_.begin(), stays_.end()));
}

void Dwell::restore(const Record& record) {
  restore_table(record, "anchors", anchors_);
  const std::vector<Index>& stays = record.integers("stays", kLevels + 1, 0, kLargestCount);
  std::copy(stays.begin(), stays.end(), stays_.begin());
}

}  // namespace localdr::online
