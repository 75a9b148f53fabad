#pragma once

// The screen for the references of the training rows.

#include "regression/screening/company.hpp"
#include "regression/stack/view.hpp"
#include "regression/tuning/plan.hpp"

namespace localdr {

/// An error is suspect beyond this many times the robust scale of the held-out errors.
constexpr double kSuspectError = 6;

/// What the screen made of one output.
struct ScreenedOutput {
  std::vector<Outlier> wrong;
  /// The size of ordinary errors, or 0 if it is not known.
  double scale = 0;
};

/// Sets the held-out predictions and the shares of the rows that the plan covers, which are those
/// that have this output. It uses the view that predicts best; all must be prepared for search.
/// `allowances` has each row's `InputModel::allowance`. Without `company` no value is wrong.
ScreenedOutput screen_output(Job& job, Samples& samples, Index output,
                             const std::vector<View>& views, const Holdout& plan,
                             const ColumnModel& columns, Company* company,
                             const std::vector<double>& allowances);

/// The evidence of one output's errors. Rows with similar predictions are similar.
Evidence evidence_of_errors(const Samples& samples, Index output,
                            const std::vector<double>& predictions);

/// A group that was found, but holds several values of this output, is a cluster of different
/// samples. This splits such groups into single rows.
std::vector<Index> independent_references(const Samples& samples, std::vector<Index> groups,
                                          Index output);

/// An error as a multiple of its limit. Unusual inputs multiply its `scale` by `allowance`, but not
/// beyond the output's `spread`, which is the error of a model that ignores the inputs.
inline double size_of_error(double error, double scale, double allowance, double spread) {
  return std::abs(error) / std::max(scale, std::min(scale * allowance, spread)) / kSuspectError;
}

/// The share of its weight that a row keeps if filling adds `deviation` to errors of size `scale`.
inline double filled_share(double deviation, double scale) {
  constexpr double kLeastShare = 1e-6;
  return deviation > 0 ? std::max(1 / (1 + std::pow(deviation / scale, 2)), kLeastShare) : 1;
}

}  // namespace localdr
