#pragma once

#include <optional>
#include <vector>

#include "regression/engine/scaled_rows.hpp"

namespace localdr {

/// The quickest way to PLS for one size of neighbourhood.
enum class Shortcut { kNone, kGram, kMoments };

/// What the PLS shortcuts read: the rows in scaled units, and their inner products.
/// It holds nothing for a set where no shortcut pays.
class ProductCache {
 public:
  /// A shortcut's rounding error is about ε times `mean_square`. It trusts a component whose
  /// variance is above this share of that, which leaves about nine digits.
  static constexpr double kTrustedShare = 1e-7;

  /// Stores what the quickest way needs, for PLS with this many neighbours.
  void prepare(const TrainingSet& set, std::optional<Index> n_neighbors);
  /// That way, if it has been prepared.
  Shortcut shortcut(Index outputs, std::optional<Index> n_neighbors) const;

  /// For moments.
  const ScaledRows& rows() const { return rows_; }

  /// For inner products: the leading axes (see `GramPls`), the rows' coordinates on them with one
  /// row an axis, the rest of each row, and the products of those rests.
  const Table& axes() const { return axes_; }
  const Table& leading() const { return leading_; }
  const Table& rests() const { return rests_; }
  const Table& gram() const { return gram_; }
  double squared_rest(Index row) const { return squared_rests_[row]; }

  ConstRow squared_lengths() const { return {squared_lengths_.data(), size_of(squared_lengths_)}; }
  /// The weighted mean of the rows' squared lengths.
  double mean_square(const Neighborhood& neighborhood) const;
  double largest_rounding() const { return largest_rounding_; }

 private:
  void store_products(Table rows);

  ScaledRows rows_;
  Table axes_;
  Table leading_;
  Table rests_;
  Table gram_;
  std::vector<double> squared_rests_;
  Index inputs_ = 0;
  std::vector<double> squared_lengths_;
  double largest_rounding_ = 0;
};

}  // namespace localdr
