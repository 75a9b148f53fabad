#include "localdr/reciprocal_curves.hpp"

#include <algorithm>
#include <utility>

#include "curves/curve_model.hpp"
#include "curves/reciprocal_search.hpp"
#include "curves/strays.hpp"
#include "io/container.hpp"
#include "support/validation.hpp"

namespace localdr {

using namespace curves;

namespace {

constexpr std::string_view kReciprocalCurvesType = "ReciprocalCurves";

// The inner relation is an ordinary regression, so a df costs little more than in plain
// cross-validation. Kim and Gu's 1.4 prevents its occasional gross overfit.
constexpr double kInnerDfCost = 1.4;

// Makes the curve cover its training rows, and returns their arc lengths on it.
Vector finish_curve(const BlockFit& fit, bool reverse, const Cloud& cloud, Curve::Model& curve,
                    Job& job) {
  const Range covered = covered_range(fit.arcs, cloud.weights);
  curve.line = fit.line.between(covered.low, covered.high);
  if (reverse) curve.line = curve.line.reversed();
  curve.df = fit.df;
  return index_on(curve.line, cloud, false, job).arcs;
}

Spline fit_inner_relation(const Cloud& y, const Vector& x_arcs, Job& job) {
  Smoothness smoothness{std::nullopt, kInnerDfCost / static_cast<double>(y.rows())};
  // So few rows leave nothing to cross-validate, and the curves pass through them.
  if (y.rows() <= 3) smoothness.df = static_cast<double>(y.rows());
  return smooth(y, x_arcs, smoothness, job).spline;
}

}  // namespace

namespace curves {

// A curve, and the arc length in its frame at which its score is 0.
struct ScoredCurve {
  Curve curve;
  double origin;

  Vector arcs(const MatrixView& values, const Execution& execution) const {
    return curve.model().project(values, Ends::kSlide, execution).arcs;
  }
  Vector to_scores(const Vector& arcs) const { return (arcs.array() - origin) * unit(); }
  Vector to_arcs(const VectorView& scores) const { return scores.array() / unit() + origin; }
  double unit() const { return curve.model().frame.unit(); }

  Record record() const { return curve.model().record().set("origin", origin); }
  static ScoredCurve from(const Record& record, const char* name) {
    return {Curve::Model::from(record, name, false), record.number("origin")};
  }
};

}  // namespace curves

void ReciprocalCurvesOptions::validate() const {
  validate_iteration(df, max_iter, tol);
  if (!whiten_components) return;
  require(*whiten_components >= 1, "whiten must keep at least 1 component, got ",
          *whiten_components);
  require(whiten, "whiten_components needs whiten = true");
}

struct ReciprocalCurves::Model {
  ReciprocalCurvesOptions options;
  ScoredCurve x;
  ScoredCurve y;
  /// From arc length in X's frame to a point in Y's.
  Spline inner;
  double correlation;
  Index n_iter;
  bool converged;

  Matrix predict_at(Vector arcs) const {
    for (double& arc : arcs) arc = std::clamp(arc, inner.domain.low, inner.domain.high);
    return y.curve.model().frame.leave(inner.at(arcs));
  }
};

ReciprocalCurves::ReciprocalCurves(Model model)
    : model_(std::make_shared<const Model>(std::move(model))) {}

ReciprocalCurves ReciprocalCurves::fit(const MatrixView& x, const MatrixView& y,
                                       const ReciprocalCurvesOptions& options,
                                       const VectorView& sample_weight,
                                       const Execution& execution) {
  options.validate();
  require_training_data(x, "X");
  require_training_data(y, "y");
  require_same_rows(x, y);
  require(x.rows() > 1, "a curve needs at least 2 rows, but X has 1 sample");
  const Vector weights = checked_weights(sample_weight, x.rows(), "sample_weight");
  Job job(execution, x.rows());

  const Index components = options.whiten ? options.whiten_components.value_or(x.cols()) : 0;
  const Frame::Options x_frame{options.scale, components};
  const Frame::Options y_frame{options.scale, 0};
  Selection rows = distinct_rows({&x, &y}, weights);
  if (options.df != 2.0) {  // the first PLS pair is that of all rows
    rows = without_strays({&x, &y}, std::move(rows));
    // Stretching a narrow direction can bring out more.
    if (options.scale || options.whiten) {
      rows = without_strays(Frame().fit(x, rows, x_frame), Frame().fit(y, rows, y_frame), rows);
    }
  }
  Curve::Model x_curve;
  Curve::Model y_curve;
  y_curve.name = "y";
  const Cloud x_cloud = x_curve.frame.fit(x, rows, x_frame);
  const Cloud y_cloud = y_curve.frame.fit(y, rows, y_frame);

  const ReciprocalFit fit =
      find_reciprocal_curves(x_cloud, y_cloud, options.df, {options.max_iter, options.tol}, job);
  const bool reverse = runs_backwards(fit.y.line);
  const Vector x_arcs =
      finish_curve(fit.x, reverse != (fit.correlation < 0), x_cloud, x_curve, job);
  const Vector y_arcs = finish_curve(fit.y, reverse, y_cloud, y_curve, job);
  Spline inner = fit_inner_relation(y_cloud, x_arcs, job);
  job.finish();
  return ReciprocalCurves({options,
                           {Curve(std::move(x_curve)), mean(x_arcs, x_cloud.weights)},
                           {Curve(std::move(y_curve)), mean(y_arcs, y_cloud.weights)},
                           std::move(inner),
                           curves::correlation(x_arcs, y_arcs, x_cloud.weights),
                           fit.rounds,
                           fit.converged});
}

const ReciprocalCurvesOptions& ReciprocalCurves::options() const { return model_->options; }
const Curve& ReciprocalCurves::x_curve() const { return model_->x.curve; }
const Curve& ReciprocalCurves::y_curve() const { return model_->y.curve; }
double ReciprocalCurves::x_origin() const { return model_->x.origin * model_->x.unit(); }
double ReciprocalCurves::y_origin() const { return model_->y.origin * model_->y.unit(); }
Index ReciprocalCurves::n_features() const { return x_curve().n_features(); }
Index ReciprocalCurves::n_outputs() const { return y_curve().n_features(); }
double ReciprocalCurves::correlation() const { return model_->correlation; }
Index ReciprocalCurves::n_iter() const { return model_->n_iter; }
bool ReciprocalCurves::converged() const { return model_->converged; }

Vector ReciprocalCurves::x_scores(const MatrixView& x, const Execution& execution) const {
  return model_->x.to_scores(model_->x.arcs(x, execution));
}

Vector ReciprocalCurves::y_scores(const MatrixView& y, const Execution& execution) const {
  return model_->y.to_scores(model_->y.arcs(y, execution));
}

Matrix ReciprocalCurves::predict(const MatrixView& x, const Execution& execution) const {
  return model_->predict_at(model_->x.arcs(x, execution));
}

Matrix ReciprocalCurves::inner_relation(const VectorView& x_scores) const {
  require_finite(Eigen::Map<const Matrix>(x_scores.data(), x_scores.size(), 1), "the score");
  return model_->predict_at(model_->x.to_arcs(x_scores));
}

std::string ReciprocalCurves::to_bytes(const Metadata& metadata) const {
  const ReciprocalCurvesOptions& chosen = options();
  Record record;
  record.set("df", chosen.df).set("scale", chosen.scale).set("whiten", chosen.whiten);
  record.set("whiten_components", chosen.whiten_components);
  record.set("max_iter", chosen.max_iter).set("tol", chosen.tol);
  record.set("x", model_->x.record()).set("y", model_->y.record());
  record.set("inner", model_->inner.record()).set("correlation", correlation());
  record.set("n_iter", n_iter()).set("converged", converged());
  return encode_model(kReciprocalCurvesType, record, metadata, n_features());
}

ReciprocalCurves ReciprocalCurves::from_bytes(std::string_view bytes) {
  const Record record = decode_model(bytes, kReciprocalCurvesType);
  ReciprocalCurvesOptions options;
  options.df = record.optional_number("df");
  options.scale = record.flag("scale");
  options.whiten = record.flag("whiten");
  options.whiten_components = record.optional_integer("whiten_components", 1);
  options.max_iter = record.integer("max_iter", 1);
  options.tol = record.number("tol");
  options.validate();
  const ScoredCurve x = ScoredCurve::from(record.record("x"), "X");
  const ScoredCurve y = ScoredCurve::from(record.record("y"), "y");
  Spline inner = Spline::from(record.record("inner"), y.curve.model().frame.cols());
  const double correlation = record.number("correlation");
  const Index n_iter = record.integer("n_iter", 1, options.max_iter);
  const bool converged = record.flag("converged");
  return ReciprocalCurves({options, x, y, std::move(inner), correlation, n_iter, converged});
}

}  // namespace localdr
