#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "inputs/column_model.hpp"
#include "regression/rows/samples.hpp"
#include "support/chance.hpp"
#include "support/robust.hpp"

namespace localdr {

/// A value that is far from its held-out prediction.
struct Suspect {
  /// It names its row by its place in store.
  Outlier outlier;
  /// As a multiple of the limit beyond which a value is suspect.
  double size = 1;
  /// Whether no measurement could have this value.
  bool is_absurd = false;
};

/// For a value that is far from the range. The middle of the range stands in for a prediction.
inline Suspect far_suspect(const OrdinaryRange& range, Outlier outlier) {
  const double spans = range.spans_to(outlier.value);
  outlier.expected = range.middle();
  return {outlier, spans / OrdinaryRange::kFar, spans > OrdinaryRange::kAbsurd};
}

/// A larger group among so many rows is a batch or a campaign, whose rows are different samples.
constexpr Index kMostReplicates = 32;
inline Index most_replicates(Index rows) {
  return std::clamp<Index>(rows / kWitnesses, 5, kMostReplicates);
}

/// What the stored rows show about one column of X or y, or about whole rows.
struct Evidence {
  /// For each row: how far off it is, or NaN if it has no value.
  std::vector<double> errors;
  /// Rows are similar if their inputs are, or their rows of this matrix.
  Matrix levels;
  /// The input in question, which cannot make rows similar.
  std::optional<Index> column;
};

/// Tells what is rare from what is wrong. Mistakes strike rows at random. A real effect also shows
/// in similar rows, or in those that came just before or after.
class Company {
 public:
  /// The most rows that are searched for similar ones.
  static constexpr Index kMostCompared = 2000;

  /// The rows are in no useful order, or in order of time, or are a series in which each row also
  /// resembles those beside it.
  enum class Order { kNone, kTime, kSeries };

  /// `compared` is a sample of the rows. The rows of one group count once, and not at all for a
  /// suspect of the same group.
  Company(const Samples& samples, const ColumnModel& columns, std::vector<Index> compared,
          const std::vector<Index>& groups, Order order);

  /// For each suspect, whether similar rows are off in the same way more often than chance allows.
  /// Suspects that hold exactly the same value share one verdict.
  std::vector<bool> are_real(const std::vector<Suspect>& suspects, const Evidence& evidence);

 private:
  struct Tally;
  /// A row with which a suspect is compared.
  struct Peer {
    Index row;
    /// Among the compared rows, or −1.
    Index place;
    bool is_alike;
  };

  std::vector<Peer> peers_of(const Suspect& suspect, const Evidence& evidence,
                             const std::vector<Index>& by_error) const;
  /// One row for each kind of similarity, up to a constant.
  Matrix distances_to(Index row, const std::vector<Peer>& peers, const Evidence& evidence);
  void add_to_tally(Index row, const std::vector<Peer>& peers, const Evidence& evidence,
                    Tally& tally);
  double chance_in_time(const Suspect& suspect, const Evidence& evidence, double rate) const;
  void standardize(Index row, double* out) const;

  const Samples& samples_;
  const ColumnModel& columns_;
  const std::vector<Index> compared_;
  const std::vector<Index>& groups_;
  const Order order_;
  // The compared rows' inputs, from the first time that they are needed.
  Table inputs_;
};

}  // namespace localdr
