#pragma once

#include <optional>
#include <vector>

#include "online/blend.hpp"

namespace localdr::online {

/// Picks the field that a full model gives up.
class Recycler {
 public:
  void reserve(Index fields);

  void record_birth(Index field) { entries_[field] = {kWorthless, births_++}; }
  /// Updates a field's worth. Call it when the field has been solved.
  void appraise(const Model& model, Index field);
  /// Appraises the next field in turn, since worth also changes with the scales.
  void appraise_next(const Model& model, Index samples_seen) {
    appraise(model, samples_seen % model.atlas.size());
  }

  /// The least useful field that is neither new nor in `blend`, if it is time for another.
  std::optional<Index> take(const Model& model, const Blend& blend, Index samples_seen);

  Record record(Index fields) const;
  void restore(const Record& record, Index fields);

 private:
  static constexpr double kWorthless = -2000;  // below the logarithm of any double

  struct Entry {
    /// log₂ usefulness, plus the field's stamp: forgetting then leaves the order as it is.
    double worth;
    Index birth;
  };

  std::vector<Entry> entries_;
  Index births_ = 0;
  Index last_taken_ = 0;
};

}  // namespace localdr::online
