#pragma once

#include <algorithm>
#include <vector>

#include "regression/diagnostics/error_scale.hpp"
#include "regression/stack/view.hpp"
#include "regression/tuning/contest.hpp"

namespace localdr {

/// Normalised conformal prediction for one output. Five clues say how large an error to expect at
/// a query. The held-out errors, each divided by its own expectation, give the multiple to allow.
/// The two sides of an interval may differ. Errors are in scaled units, and the context's view must
/// be prepared for search.
class ErrorModel {
 public:
  /// An error below this, in scaled units, is rounding error.
  static constexpr double kLeastError = 1e-11;

  /// `shares` are the tested rows' own weights.
  ErrorModel(Job& job, const Context& context, std::vector<Index> tested, const RowArray& shares,
             const CrossFit& cross_fit);
  ErrorModel(const Record& record, const Samples& samples);
  Record record(const Samples& samples) const;

  /// Whether a tested row from `first` to before `end` is present. The clues need one.
  bool has_row(const Targets& targets, Index first, Index end) const {
    return std::any_of(tested_.rbegin(), tested_.rend(), [&](Index row) {
      return row >= first && row < end && targets.present(row);
    });
  }

  /// Those before `samples.first`, or −1, have been retired. Their errors still count.
  const std::vector<Index>& tested() const { return tested_; }
  const Vector& errors() const { return errors_; }
  double rmse() const { return std::sqrt(shares_.dot(errors_.cwiseAbs2())); }

  /// Half of an interval's width is `multiple` times the expected error.
  double multiple(double coverage) const;
  /// The end of an interval, for a half width in the original units that is negative below.
  double bound(double prediction, double half_width) const {
    const double step = half_width * sides_[half_width < 0 ? 0 : 1];
    return stops_at_zero_ ? scale_.step_from(prediction, step) : prediction + step;
  }
  /// For each later reference. A negative one shows that the output does not stop at 0 after all.
  void note(double reference) { stops_at_zero_ = stops_at_zero_ && reference >= 0; }
  /// The mean size of an error, over its expectation.
  double mean_ratio() const;
  Vector expected_errors(Job& job, const Context& context, const MatrixView& queries,
                         const Vector& predictions, const Vector& spreads) const;

 private:
  static constexpr Index kClues = 5;

  void index_tested_rows(Index rows);
  void learn_ratios(Vector ratios);
  /// One row a query. `counts` says which tested rows a query may use, by their places.
  Matrix clues(Job& job, const Context& context, const MatrixView& queries, const Vector& levels,
               const Vector& spreads, const RowFilter& counts) const;
  double mean_error_at_level(double level, const std::function<bool(Index)>& counts) const;
  /// Each clue's own guess at the squared error, relative to the usual one.
  Matrix variances(const Matrix& clues) const;
  void learn_weights(const Matrix& variances);

  // For each tested row: its number, its own weight, its error, and its held-out prediction less
  // the median of y.
  std::vector<Index> tested_;
  Vector shares_;
  Vector errors_;
  Vector levels_;
  // The clues and the ratios measure errors on this scale, on which they have these sizes.
  ErrorScale scale_;
  Vector sizes_;
  bool stops_at_zero_ = false;
  // How far references lie below their predictions, and above, relative to each other.
  Vector sides_ = Vector::Ones(2);
  // The places of the tested rows by rising level, and the place of each stored row, or -1.
  std::vector<Index> by_level_;
  std::vector<Index> place_of_row_;

  // Enough errors to average to within a fifth, and few enough to be local.
  Index errors_nearby_ = 20;
  Index errors_at_level_ = 30;
  // The distance to a single row would be small beside any replicate.
  Index rows_for_distance_ = 5;
  // No query is expected to do more than about three times better than usual.
  double least_variance_ = 0.1;

  // How much faster than an exponential tail the multiple grows beyond what the errors can show.
  double tail_power_ = 1;
  // Each clue's mean, or 0 if it is rounding error, and its weight.
  Vector usual_;
  Vector clue_weights_;
  // Each error over its expectation, in rising order, and the share of it and the smaller ones.
  Vector ratios_;
  Vector ratio_shares_;
};

}  // namespace localdr
