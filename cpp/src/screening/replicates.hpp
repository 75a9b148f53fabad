#pragma once

#include <functional>
#include <vector>

#include "inputs/scaling.hpp"
#include "neighbors/neighborhood.hpp"
#include "support/job.hpp"

namespace localdr {

/// A tight group of up to this many rows is the scans of one sample. A larger one may be a class,
/// an operating point or a cluster instead.
constexpr Index kFewScans = 12;

/// Disjoint sets of rows, each known by its first.
class RowGroups {
 public:
  explicit RowGroups(Index rows) : parents_(first_numbers(rows)) {}

  Index first(Index row);
  void join(Index a, Index b);

 private:
  std::vector<Index> parents_;
};

/// Finds rows that are repeated measurements of one sample. A row's *twins* are its nearest rows
/// up to a wide gap in their distances. A survey of a few rows shows whether there are any.
class ReplicateFinder {
 public:
  /// Picks a row's replicates from its nearest rows.
  using Relatives = std::function<std::vector<Index>(Index row, const Neighborhood& nearest)>;

  /// Looks at `neighbors` rows around each of the `surveyed`, for groups of up to `most_scans`.
  /// `rows` must outlive this.
  ReplicateFinder(Job& job, const MatrixView& rows, Scaling scaling,
                  const std::vector<Index>& surveyed, Index neighbors, Index most_scans);

  /// The nearest other rows of each surveyed row, in order.
  const std::vector<Neighborhood>& survey() const { return survey_; }
  /// The usual size of a group if most rows have twins, and else 0.
  Index usual_scans() const { return usual_scans_; }
  std::vector<Index> twins(const Neighborhood& nearest) const;

  /// Joins rows to their relatives, but leaves out the long chains that this could make. `order`
  /// lists every row, and the result does not otherwise depend on how they are numbered.
  void join(Job& job, const std::vector<Index>& order, const Relatives& relatives,
            RowGroups& groups) const;

 private:
  Index count_twins(const Neighborhood& nearest, double chance) const;

  const MatrixView rows_;
  Scaling scaling_;
  Index most_scans_;
  std::vector<Neighborhood> survey_;
  double dimension_ = 1;
  Index usual_scans_ = 0;
  double usual_reach_ = 0;
};

}  // namespace localdr
