#pragma once

#include <optional>
#include <vector>

#include "online/learner/query.hpp"

namespace localdr::online {

/// Picks the field that a full model gives up.
class Recycler {
 public:
  void reserve(Index fields);

  void record_birth(Index field) { entries_[field] = {kWorthless, births_++}; }
  /// Updates a field's worth. Call it when the field has been solved.
  void appraise(const Model& model, Index field);

  /// The least useful field that is neither new nor near the query, if it is time for another.
  std::optional<Index> take(const Model& model, const Query& query, Index samples_seen);
  /// The least useful field of all that is not a root.
  std::optional<Index> take_any(const Model& model) const;

  Record record(Index fields) const;
  void restore(const Record& record, Index fields);

 private:
  static constexpr double kWorthless = -2000;  // below the logarithm of any double

  struct Entry {
    /// log₂ usefulness, plus the field's stamp: forgetting then leaves the order as it is.
    double worth;
    Index birth;
  };

  template <class Allowed>
  std::optional<Index> least_useful(const Model& model, Allowed allowed) const;

  std::vector<Entry> entries_;
  Index births_ = 0;
  Index last_taken_ = 0;
};

}  // namespace localdr::online
