#include <algorithm>
#include <cmath>

#include "localdr/validation.hpp"
#include "support/lists.hpp"
#include "support/order_statistics.hpp"
#include "support/validation.hpp"
#include "validation/scans.hpp"

namespace localdr {
namespace {

// The customary level of the tests.
constexpr double kConfidence = 0.95;

// The size that a variable with Student's distribution stays within with the chance `share`.
// For whole degrees of freedom ν, the chance of a size below √ν · tan(angle) is a finite series.
double student_multiple(double share, Index nu) {
  const double right_angle = std::acos(0.0);
  const auto share_within = [&](double angle) {
    const double cosine = std::cos(angle);
    double term = nu % 2 == 0 ? 1 : cosine;
    double sum = 0;
    for (Index power = nu % 2; power <= nu - 2; power += 2) {
      sum += term;
      term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
    }
    return nu % 2 == 0 ? std::sin(angle) * sum : (angle + std::sin(angle) * sum) / right_angle;
  };
  return std::sqrt(static_cast<double>(nu)) *
         std::tan(point_where(share_within, share, right_angle));
}

// Between the two nearest values, as NumPy's default.
double interpolated_quantile(Vector values, double share) {
  std::sort(values.begin(), values.end());
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<Index>(place);
  const double part = place - static_cast<double>(below);
  return part > 0 ? (1 - part) * values[below] + part * values[below + 1] : values[below];
}

// Normal errors lie beyond the limit once in 370 samples. Few samples show their scale less well,
// so they get Student's multiple. A scale from the third quartile is as precise as a standard
// deviation of half as many errors.
BoolVector outlying(const Vector& errors, double rounding) {
  constexpr double kShareWithin = 0.9973;
  constexpr double kShareInScale = 0.75;
  const Vector sizes = (errors.array() - interpolated_quantile(errors, 0.5)).abs();
  const double scale = quantile(as_list(sizes), kShareInScale) / normal_multiple(kShareInScale);
  return sizes.array() >
         std::max(student_multiple(kShareWithin, errors.size() / 2) * scale, rounding);
}

void add_statistics(Validation& found) {
  const Index count = found.references.size();
  const auto n = static_cast<double>(count);
  const auto centered = [](const Vector& values) -> Vector {
    return values.array() - values.mean();
  };
  const Vector errors = found.references - found.predictions;
  const Vector references = centered(found.references);
  const Vector predictions = centered(found.predictions);
  found.rmsep = errors.stableNorm() / std::sqrt(n);
  found.r2 = 1 - errors.squaredNorm() / references.squaredNorm();
  found.rsq = std::pow(references.dot(predictions) / references.norm() / predictions.norm(), 2);
  found.bias = errors.mean();
  found.sep = centered(errors).stableNorm() / std::sqrt(n - 1);
  found.bias_limit = student_multiple(kConfidence, count - 1) * found.sep / std::sqrt(n);
  found.bias_significant = std::abs(found.bias) > found.bias_limit;

  const double tilt = predictions.dot(errors) / predictions.squaredNorm();
  const double tilt_error =
      (centered(errors) - tilt * predictions).norm() / predictions.norm() / std::sqrt(n - 2);
  found.slope = 1 + tilt;
  found.intercept = found.bias - tilt * found.predictions.mean();
  found.slope_significant = std::abs(tilt) > student_multiple(kConfidence, count - 2) * tilt_error;

  found.rpd = references.stableNorm() / std::sqrt(n - 1) / found.sep;
  found.rpiq = (interpolated_quantile(references, 0.75) - interpolated_quantile(references, 0.25)) /
               found.sep;
  constexpr double kRounding = 1e-9;
  found.is_outlier = outlying(errors, kRounding * found.references.cwiseAbs().maxCoeff());
}

std::vector<Validation> validate_outputs(const LazyRegressor& model, const MatrixView& X,
                                         const MatrixView& y, const IndexVector& groups,
                                         const Intervals& intervals) {
  require(y.cols() == model.n_outputs(), "y must have ", model.n_outputs(), " columns, got ",
          y.cols());
  const Diagnosis diagnosis = model.diagnose(X);
  std::vector<Validation> results;
  for (Index j = 0; j < y.cols(); ++j) {
    Predicted predicted{diagnosis.prediction.col(j), {}, {}, diagnosis.in_domain};
    if (intervals.lower.size() > 0) {
      predicted.lower = intervals.lower.col(j);
      predicted.upper = intervals.upper.col(j);
    }
    results.push_back(validate(predicted, Vector(y.col(j)), groups));
  }
  return results;
}

}  // namespace

Validation validate(const Predicted& predicted, const VectorView& references,
                    const IndexVector& groups) {
  const auto& [predictions, lower, upper, in_domain] = predicted;
  const Index rows = predictions.size();
  require(references.size() == rows, "y must have ", rows, " rows, as X has, got ",
          references.size());
  require(lower.size() == upper.size() && (lower.size() == 0 || lower.size() == rows) &&
              (in_domain.size() == 0 || in_domain.size() == rows),
          "the bounds and the domain must be empty, or have an entry for each prediction");
  require(!references.array().isInf().any() && predictions.allFinite(),
          "y contains infinity, or the predictions are not finite");

  // A sample's reference may stand beside only one of its scans.
  const auto measured = [&](const std::vector<Index>& scans) {
    return static_cast<double>((!references(scans).array().isNaN()).count());
  };
  std::vector<std::vector<Index>> samples = scans_of_samples(groups, rows);
  samples.erase(std::remove_if(samples.begin(), samples.end(), std::not_fn(measured)),
                samples.end());
  const Index n = size_of(samples);
  require(n >= 3, "validation needs at least 3 samples with a reference, got ", n);

  Validation found;
  found.rows.resize(n);
  found.references.resize(n);
  found.predictions.resize(n);
  Vector covered = Vector::Zero(n);
  Vector familiar = covered;
  for (Index i = 0; i < n; ++i) {
    const std::vector<Index>& scans = samples[i];
    const Vector given = references(scans);
    const double reference = given.array().isNaN().select(0.0, given).sum() / measured(scans);
    found.rows[i] = scans[0];
    found.references[i] = reference;
    found.predictions[i] = predictions(scans).mean();
    if (lower.size() > 0 && lower(scans).mean() <= reference && reference <= upper(scans).mean())
      covered[i] = 1;
    if (in_domain.size() > 0) familiar[i] = in_domain(scans).cast<double>().mean();
  }
  if (lower.size() > 0) found.coverage = covered.mean();
  if (in_domain.size() > 0) found.in_domain = familiar.mean();
  add_statistics(found);

  std::vector<Index> outliers;
  for (Index i = 0; i < n; ++i) {
    if (found.is_outlier[i]) outliers.insert(outliers.end(), samples[i].begin(), samples[i].end());
  }
  found.outliers = sorted_rows(std::move(outliers));
  return found;
}

std::vector<Validation> validate(const LazyRegressor& model, const MatrixView& X,
                                 const MatrixView& y, const IndexVector& groups) {
  return validate_outputs(model, X, y, groups, {});
}

std::vector<Validation> validate(const AutoLWPLS& model, const MatrixView& X, const MatrixView& y,
                                 const IndexVector& groups) {
  return validate_outputs(model, X, y, groups, model.predict_interval(X, kValidatedCoverage));
}

}  // namespace localdr
