#pragma once

#include <optional>
#include <vector>

#include "online/learner/query.hpp"

namespace localdr::online {

/// Picks the field that a full model gives up.
class Recycler {
 public:
  void reserve(Index fields);

  void record_birth(Index field);
  /// Updates a field's worth. Call it when the field has been solved.
  void appraise(const Model& model, Index field);

  /// The least useful field that is not a root. Given a `query`, it also spares the newest fields
  /// and those near the query.
  std::optional<Index> least_useful(const Model& model, const Query* query = nullptr) const;
  /// That field, if it is time to give up another. The atlas must have no vacancy.
  std::optional<Index> take(const Model& model, const Query& query, Index samples_seen);

  void archive(Archive& archive, Index fields);

 private:
  /// log₂ of each field's usefulness, plus its stamp: forgetting then leaves the order as it is.
  std::vector<double> worth_;
  /// How many fields were started before each.
  std::vector<Index> born_;
  Index births_ = 0;
  Index last_taken_ = 0;
};

}  // namespace localdr::online
