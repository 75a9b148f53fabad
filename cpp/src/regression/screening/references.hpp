#pragma once

// The screen for the references of the training rows.

#include "regression/screening/company.hpp"
#include "regression/stack/view.hpp"
#include "regression/tuning/plan.hpp"

namespace localdr {

/// An error is suspect beyond this many times the robust scale of the held-out errors.
constexpr double kSuspectError = 6;
/// Fewer samples cannot show how large an ordinary error is.
constexpr Index kFewestPredicted = 12;

/// What the screen made of one output.
struct ScreenedOutput {
  std::vector<Outlier> wrong;
  /// For each row: its held-out prediction, and the share of its weight that it
  /// keeps, given the uncertainty of its filled inputs.
  std::vector<double> predictions;
  std::vector<double> shares;
  /// The size of ordinary errors, or 0 if it is not known.
  double scale = 0;
};

/// What is needed to call a reference wrong, besides its error.
struct Hearing {
  Company company;
  /// Each row's `InputModel::allowance`.
  const std::vector<double>& allowances;
};

/// The plan covers the rows that have this output. The views are prepared for search,
/// and it uses the one that predicts best. Without a `hearing` nothing is wrong.
ScreenedOutput screen_output(Job& job, const Samples& samples, Index output,
                             const std::vector<View>& views, const Holdout& plan,
                             const ColumnModel& columns, Hearing* hearing);

/// The evidence of one output's errors. Rows with similar predictions are similar.
Evidence evidence_of_errors(const Samples& samples, Index output,
                            const std::vector<double>& predictions);

/// The groups, without those that were found and hold several values of this output. They are a
/// cluster of samples, whose references can vouch for each other.
std::vector<Index> independent_references(const Samples& samples, std::vector<Index> groups,
                                          Index output);

/// An error as a multiple of its limit. `allowance` is for unusual inputs, which excuse no more
/// than would not knowing them: the output's `spread`.
inline double size_of_error(double error, double scale, double allowance, double spread) {
  return std::abs(error) / std::max(scale, std::min(scale * allowance, spread)) / kSuspectError;
}

/// The share of its weight that a row keeps if filling adds `deviation` to errors of size `scale`.
inline double filled_share(double deviation, double scale) {
  constexpr double kLeastShare = 1e-6;
  return deviation > 0 ? std::max(1 / (1 + std::pow(deviation / scale, 2)), kLeastShare) : 1;
}

}  // namespace localdr
