#include "online/learner/recycler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "online/storage.hpp"

namespace localdr::online {
namespace {

bool is_listed(const Nearest& nearest, Index field) {
  return std::any_of(nearest.neighbors.begin(), nearest.neighbors.begin() + nearest.count,
                     [&](const Neighbor& neighbor) { return neighbor.field == field; });
}

}  // namespace

void Recycler::reserve(Index fields) {
  entries_.resize(std::max(entries_.size(), static_cast<std::size_t>(fields)));
}

void Recycler::appraise(const Model& model, Index field) {
  const int context = model.atlas.context(field);
  if (context == kNoContext) return;
  const double usefulness = model.fields[field].usefulness(model.contexts[context].inverse_scale());
  entries_[field].worth = usefulness > 0 && std::isfinite(usefulness)
                              ? std::log2(usefulness) + model.fields[field].stamp
                              : kWorthless;
}

template <class Allowed>
std::optional<Index> Recycler::least_useful(const Model& model, Allowed allowed) const {
  std::optional<Index> choice;
  double least = std::numeric_limits<double>::infinity();
  for (Index field = 0; field < model.atlas.size(); ++field) {
    if (entries_[field].worth < least && model.atlas.level(field) > 0 && allowed(field)) {
      least = entries_[field].worth;
      choice = field;
    }
  }
  return choice;
}

std::optional<Index> Recycler::take(const Model& model, const Query& query, Index samples_seen) {
  if (samples_seen - last_taken_ < kReuseInterval) return std::nullopt;
  last_taken_ = samples_seen;
  const Atlas& atlas = model.atlas;
  const Index newest =
      births_ - static_cast<Index>(kSparedShare * static_cast<double>(atlas.size()));
  return least_useful(model, [&](Index field) {
    return entries_[field].birth < newest &&
           !is_listed(query.nearest(atlas.context(field))[atlas.level(field)], field);
  });
}

std::optional<Index> Recycler::take_any(const Model& model) const {
  return least_useful(model, [](Index /*field*/) { return true; });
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
