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

Record Recycler::record(Index fields) const {
  Vector worth(fields);
  std::vector<Index> born(fields);
  for (Index field = 0; field < fields; ++field) {
    worth[field] = entries_[field].worth;
    born[field] = entries_[field].birth;
  }
  Record record;
  record.set("births", births_).set("last_taken", last_taken_);
  record.set("worth", worth).set("born", std::move(born));
  return record;
}

void Recycler::restore(const Record& record, Index fields) {
  births_ = record.integer("births", 0, kLargestCount);
  last_taken_ = record.integer("last_taken", 0, kLargestCount);
  const Vector worth = record.vector("worth", fields);
  const std::vector<Index>& born = record.integers("born", fields, 0, births_);
  reserve(fields);
  for (Index field = 0; field < fields; ++field) entries_[field] = {worth[field], born[field]};
}

}  // namespace localdr::online
