#include "online/learner/recycler.hpp"

#include <algorithm>
#include <cmath>

namespace localdr::online {
namespace {

constexpr double kWorthless = -2000;  // below the logarithm of any double

bool is_near(const Atlas& atlas, const Query& query, Index field) {
  const Nearest& nearest = query.nearest(atlas.context(field))[atlas.level(field)];
  return std::any_of(nearest.neighbors.begin(), nearest.neighbors.begin() + nearest.count,
                     [&](const Neighbor& neighbor) { return neighbor.field == field; });
}

}  // namespace

void Recycler::reserve(Index fields) {
  if (fields <= size_of(worth_)) return;
  worth_.resize(fields);
  born_.resize(fields);
}

void Recycler::record_birth(Index field) {
  worth_[field] = kWorthless;
  born_[field] = births_++;
}

void Recycler::appraise(const Model& model, Index field) {
  const int context = model.atlas.context(field);
  if (context == kNoContext) return;
  const double usefulness = model.fields[field].usefulness(model.contexts[context].inverse_scale());
  worth_[field] = usefulness > 0 && std::isfinite(usefulness)
                      ? std::log2(usefulness) + model.fields[field].stamp
                      : kWorthless;
}

std::optional<Index> Recycler::least_useful(const Model& model, const Query* query) const {
  const Atlas& atlas = model.atlas;
  const Index newest =
      births_ - static_cast<Index>(kSparedShare * static_cast<double>(atlas.size()));
  std::optional<Index> choice;
  double least = HUGE_VAL;
  for (Index field = 0; field < atlas.size(); ++field) {
    if (worth_[field] >= least || atlas.level(field) == 0) continue;
    if (query && (born_[field] >= newest || is_near(atlas, *query, field))) continue;
    least = worth_[field];
    choice = field;
  }
  return choice;
}

std::optional<Index> Recycler::take(const Model& model, const Query& query, Index samples_seen) {
  if (samples_seen - last_taken_ < kReuseInterval) return std::nullopt;
  last_taken_ = samples_seen;
  return least_useful(model, &query);
}

void Recycler::archive(Archive& archive, Index fields) {
  if (archive.is_restoring()) reserve(fields);
  archive.integer("births", births_);
  archive.integer("last_taken", last_taken_);
  archive.numbers("worth", worth_.data(), fields);
  archive.integers("born", born_.data(), fields, births_);
}

}  // namespace localdr::online
