#pragma once

#include <vector>

#include "linalg/table.hpp"
#include "support/job.hpp"

namespace localdr {

/// What some candidates gave for the tested rows, without having seen them.
struct Entries {
  void append(const Entries& more);
  Entries only(const std::vector<Index>& chosen) const;

  /// One row a candidate. Each tested row has the same number of consecutive columns.
  Table results;
  /// Candidates with equal numbers share one fit, so keeping several costs no more.
  std::vector<Index> fits;
  /// Whether each extends a plane from the rows near a query, which drift misleads most.
  std::vector<bool> is_local;
};

/// How a weighted sum of results is judged.
class Loss {
 public:
  virtual ~Loss() = default;
  /// The candidates' weights, none negative. `shares` are the tested rows' own, and sum to 1. The
  /// weights of a similar problem, as `start`, save time.
  virtual RowArray best_weights(const Entries& entries, const RowArray& shares,
                                RowArray start) const = 0;
  /// The least share of the weight for which a fit is worth its time at every query.
  virtual double least_share(const RowArray& /*shares*/) const { return 0.02; }
};

/// The stack at the tested rows. They are cut into 2 to 10 parts, and the weights are fitted again
/// without each, so that they do not flatter its results.
struct CrossFit {
  /// The part of each tested row.
  std::vector<Index> parts;
  /// For each column of the entries: the weighted sum, and the candidates' standard deviation.
  Vector results;
  Vector spreads;
};

/// The weights, after the fits with less than the `least` share have left it to the others.
RowArray weigh(const Entries& entries, const Loss& loss, const RowArray& shares, double least,
               RowArray start = {});

/// `parts` rise, and `weights` are those of all rows.
CrossFit cross_fit(Job& job, const Entries& entries, const Loss& loss, const RowArray& shares,
                   std::vector<Index> parts, const RowArray& weights);

}  // namespace localdr
