#include "curves/reciprocal/reciprocal_pair.hpp"

#include <algorithm>
#include <utility>

#include "curves/reciprocal/cross_validation.hpp"
#include "curves/reciprocal/reciprocal_search.hpp"
#include "curves/rows/replicates.hpp"

namespace localdr::curves {
namespace {

// The curve that covers the block's rows, and their arc lengths on it.
std::pair<ScoredCurve, Vector> finished(const BlockFit& fit, bool reverse, const FramedBlock& block,
                                        const char* name, Job& job) {
  const Cloud& kept = block.kept;
  const bool is_projected = fit.arcs.size() == kept.rows();
  const Polyline line = covering(
      fit.line, is_projected ? fit.arcs : fit.line.sliding_arcs(kept.points, job), kept, job);
  Curve::Model curve{block.frame, reverse ? line.reversed() : line, false, fit.df, name};
  const Vector arcs = curve.set_far_distance(block, job);
  return {{Curve(std::move(curve)), mean(arcs, kept.weights)}, arcs};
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

PairFitter::PairFitter(FramedBlock x, FramedBlock y, Job& job)
    : x_(std::move(x)), y_(std::move(y)) {
  const Replicates replicates(joined(x_.kept, y_.kept), job);
  if (replicates.samples() == 0) return;
  x_averages_ = replicates.averaged(x_.kept);
  y_averages_ = replicates.averaged(y_.kept);
}

ReciprocalPair PairFitter::fit(std::optional<double> df, Stopping stopping, Job& job) const {
  const bool is_averaged = x_averages_.rows() >= kFewestSamples;
  // The first PLS pair is that of all rows.
  const ReciprocalFit fit =
      is_averaged && df != kStraightDf
          ? find_reciprocal_curves(x_averages_, y_averages_, df, stopping, job)
          : find_reciprocal_curves(x_.kept, y_.kept, df, stopping, job);
  const bool reverse = runs_backwards(fit.y.line.back() - fit.y.line.front());
  const auto [x, x_arcs] = finished(fit.x, reverse != (fit.correlation < 0), x_, "X", job);
  const auto [y, y_arcs] = finished(fit.y, reverse, y_, "y", job);
  Spline inner = is_averaged ? fit_inner_relation(
                                   y_averages_,
                                   x.curve.model().line.sliding_arcs(x_averages_.points, job), job)
                             : fit_inner_relation(y_.kept, x_arcs, job);
  inner.domain = {std::min(inner.domain.low, x_arcs.minCoeff()),
                  std::max(inner.domain.high, x_arcs.maxCoeff())};
  const double agreement = correlation(x_arcs, y_arcs, x_.kept.weights);
  return {x, y, std::move(inner), agreement, fit.rounds, fit.converged};
}

std::optional<double> PairFitter::held_out_correlation(const ReciprocalPair& pair,
                                                       Stopping stopping, Job& job) const {
  const double df = std::max(pair.x.curve.df(), pair.y.curve.df());
  // However few the samples are, a row is not held out while its replicates stay in.
  const std::optional<HeldOut> held_out =
      x_averages_.rows() > 0 ? cross_validate(x_averages_, y_averages_, df, stopping, job)
                             : cross_validate(x_.kept, y_.kept, df, stopping, job);
  return held_out ? std::optional(held_out->correlation) : std::nullopt;
}

}  // namespace localdr::curves
