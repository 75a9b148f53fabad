#include "online/recycler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "online/storage.hpp"

namespace localdr::online {
namespace {

bool uses(const Blend& blend, Index field) {
  for (int level = 1; level <= kLevels; ++level) {
    const Nearest& nearest = blend.nearest(level);
    for (int k = 0; k < nearest.count; ++k) {
      if (nearest.neighbors[k].field == field) return true;
    }
  }
  return false;
}

}  // namespace

void Recycler::reserve(Index fields) {
  entries_.resize(std::max(entries_.size(), static_cast<std::size_t>(fields)));
}

void Recycler::appraise(const Model& model, Index field) {
  const double usefulness = model.fields[field].usefulness(model.scales);
  entries_[field].worth = usefulness > 0 && std::isfinite(usefulness)
                              ? std::log2(usefulness) + model.fields[field].stamp
                              : kWorthless;
}

std::optional<Index> Recycler::take(const Model& model, const Blend& blend, Index samples_seen) {
  if (samples_seen - last_taken_ < kReuseInterval) return std::nullopt;
  last_taken_ = samples_seen;
  const Index fields = model.atlas.size();
  const Index newest = births_ - static_cast<Index>(kSparedShare * static_cast<double>(fields));
  std::optional<Index> choice;
  double least = std::numeric_limits<double>::infinity();
  for (Index field = 1; field < fields; ++field) {
    const Entry& entry = entries_[field];
    if (entry.worth < least && entry.birth < newest && !uses(blend, field)) {
      least = entry.worth;
      choice = field;
    }
  }
  return choice;
}

void Recycler::write(Writer& writer, Index fields) const {
  writer.integer(births_);
  writer.integer(last_taken_);
  for (Index field = 0; field < fields; ++field) {
    writer.number(entries_[field].worth);
    writer.integer(entries_[field].birth);
  }
}

void Recycler::read(Reader& reader, Index fields) {
  births_ = read_tally(reader);
  last_taken_ = read_tally(reader);
  reserve(fields);
  for (Index field = 0; field < fields; ++field) {
    entries_[field].worth = reader.number();
    entries_[field].birth = reader.integer(0, births_);
  }
}

}  // namespace localdr::online
