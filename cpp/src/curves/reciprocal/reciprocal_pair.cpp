#include "curves/reciprocal/reciprocal_pair.hpp"

#include <algorithm>
#include <utility>

#include "curves/reciprocal/cross_validation.hpp"
#include "curves/reciprocal/reciprocal_search.hpp"
#include "curves/rows/replicates.hpp"

namespace localdr::curves {
namespace {

// Makes the curve cover its training rows, and returns their arc lengths on it.
Vector finish_curve(const BlockFit& fit, bool reverse, const Cloud& cloud, Curve::Model& curve,
                    Job& job) {
  const bool is_projected = fit.arcs.size() == cloud.rows();
  curve.line = covering(
      fit.line, is_projected ? fit.arcs : fit.line.sliding_arcs(cloud.points, job), cloud, job);
  if (reverse) curve.line = curve.line.reversed();
  curve.df = fit.df;
  return curve.line.sliding_arcs(cloud.points, job);
}

Table residuals(const ScoredCurve& block, const MatrixView& values, const Table& fitted) {
  // A frame is of order 1, so less than this is rounding. The next pair would magnify and fit it.
  constexpr double kRounding = 1e-12;
  Table left = block.frame().enter(values, 0, values.rows(), block.curve.model().name);
  left.matrix() -= fitted.matrix();
  left.matrix() = (left.matrix().array().abs() < kRounding).select(0.0, left.matrix());
  return left;
}

Record record_of(const ScoredCurve& block) {
  return block.curve.model().record().set("origin", block.origin);
}

ScoredCurve scored_curve(const Record& record, const char* name) {
  return {Curve::Model::from(record, name, false), record.number("origin")};
}

}  // namespace

Vector ScoredCurve::arcs(const MatrixView& values, Job& job, Report* report) const {
  return curve.model().reported_arcs(curve.model().project(values, Ends::kSlide, job), report);
}

Table ReciprocalPair::x_residuals(const MatrixView& values, const Vector& x_arcs) const {
  return residuals(x, values, x.curve.model().line.at(x_arcs));
}

Table ReciprocalPair::y_residuals(const MatrixView& values, const Vector& x_arcs) const {
  return residuals(y, values, inner.clipped_at(x_arcs));
}

Record ReciprocalPair::record() const {
  Record record;
  record.set("x", record_of(x)).set("y", record_of(y)).set("inner", inner.record());
  return record.set("correlation", correlation).set("n_iter", rounds).set("converged", converged);
}

ReciprocalPair ReciprocalPair::from(const Record& record) {
  const ScoredCurve y = scored_curve(record.record("y"), "y");
  return {scored_curve(record.record("x"), "X"),
          y,
          Spline::from(record.record("inner"), y.frame().cols()),
          record.number("correlation"),
          record.integer("n_iter", 1),
          record.flag("converged")};
}

FramedBlocks::FramedBlocks(const MatrixView& x, const MatrixView& y, const Selection& rows,
                           Frame::Options x_options, Frame::Options y_options, Job& job)
    : x_(x_frame_.fit(x, rows, x_options)), y_(y_frame_.fit(y, rows, y_options)) {
  const Replicates replicates(joined(x_, y_), job);
  if (replicates.samples() == 0) return;
  x_averages_ = replicates.averaged(x_);
  y_averages_ = replicates.averaged(y_);
}

ReciprocalPair FramedBlocks::fit(std::optional<double> df, Stopping stopping, Job& job) const {
  const bool is_averaged = x_averages_.rows() >= kFewestSamples;
  const Cloud& x_samples = is_averaged ? x_averages_ : x_;
  const Cloud& y_samples = is_averaged ? y_averages_ : y_;
  // The first PLS pair is that of all rows.
  const ReciprocalFit fit = df == kStraightDf
                                ? find_reciprocal_curves(x_, y_, df, stopping, job)
                                : find_reciprocal_curves(x_samples, y_samples, df, stopping, job);
  Curve::Model x_curve{x_frame_, {}, false, 0, "X"};
  Curve::Model y_curve{y_frame_, {}, false, 0, "y"};
  const bool reverse = runs_backwards(fit.y.line);
  const Vector x_arcs = finish_curve(fit.x, reverse != (fit.correlation < 0), x_, x_curve, job);
  const Vector y_arcs = finish_curve(fit.y, reverse, y_, y_curve, job);
  Spline inner = fit_inner_relation(
      y_samples, is_averaged ? x_curve.line.sliding_arcs(x_samples.points, job) : x_arcs, job);
  inner.domain = {std::min(inner.domain.low, x_arcs.minCoeff()),
                  std::max(inner.domain.high, x_arcs.maxCoeff())};
  return {{Curve(std::move(x_curve)), mean(x_arcs, x_.weights)},
          {Curve(std::move(y_curve)), mean(y_arcs, y_.weights)},
          std::move(inner),
          correlation(x_arcs, y_arcs, x_.weights),
          fit.rounds,
          fit.converged};
}

void FramedBlocks::set_far_distances(ReciprocalPair& pair, const MatrixView& x, const MatrixView& y,
                                     const Strays& strays, Job& job) const {
  const auto measure = [&](Curve& curve, const MatrixView& values, const Cloud& kept) {
    Curve::Model model = curve.model();
    model.set_far_distance(values, kept, strays, job);
    curve = Curve(std::move(model));
  };
  measure(pair.x.curve, x, x_);
  measure(pair.y.curve, y, y_);
}

std::optional<double> FramedBlocks::held_out_correlation(const ReciprocalPair& pair,
                                                         Stopping stopping, Job& job) const {
  const double df = std::max(pair.x.curve.df(), pair.y.curve.df());
  // However few the samples are, a row is not held out while its replicates stay in.
  const std::optional<HeldOut> held_out =
      x_averages_.rows() > 0 ? cross_validate(x_averages_, y_averages_, df, stopping, job)
                             : cross_validate(x_, y_, df, stopping, job);
  return held_out ? std::optional(held_out->correlation) : std::nullopt;
}

}  // namespace localdr::curves
