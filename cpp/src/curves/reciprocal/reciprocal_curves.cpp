#include "localdr/reciprocal_curves.hpp"

#include <algorithm>
#include <utility>

#include "curves/reciprocal/reciprocal_pair.hpp"
#include "curves/rows/arguments.hpp"
#include "curves/rows/strays.hpp"
#include "io/container.hpp"
#include "support/validation.hpp"

namespace localdr {

using namespace curves;

namespace {

constexpr std::string_view kReciprocalCurvesType = "ReciprocalCurves";

// Fits further pairs, each to what the one before it leaves of these rows.
void add_pairs(Table x, Table y, const Vector& weights, const ReciprocalCurvesOptions& options,
               std::vector<ReciprocalPair>& pairs, Job& job) {
  const Selection rows = all_rows(weights);
  while (size_of(pairs) < options.n_components) {
    const ReciprocalPair& last = pairs.back();
    const Vector arcs = last.x.arcs(x.matrix(), job);
    x = last.x_residuals(x.matrix(), arcs);
    y = last.y_residuals(y.matrix(), arcs);
    const PairFitter fitter({x.matrix(), rows}, {y.matrix(), rows}, job);
    pairs.push_back(fitter.fit(options.df, {options.max_iter, options.tol}, job));
  }
}

}  // namespace

void ReciprocalCurvesOptions::validate() const {
  validate_iteration(df, max_iter, tol);
  require(n_components >= 1, "n_components must be at least 1, got ", n_components);
  if (!whiten_components) return;
  require(*whiten_components >= 1, "whiten must keep at least 1 component, got ",
          *whiten_components);
  require(whiten, "whiten_components needs whiten = true");
}

struct ReciprocalCurves::Model {
  ReciprocalCurvesOptions options;
  std::vector<ReciprocalPair> pairs;
  std::optional<double> cv_correlation;
  Strays strays;

  const ReciprocalPair& first() const { return pairs.front(); }

  // For each pair, the arc lengths of what the earlier pairs leave of x.
  std::vector<Vector> x_arcs(const MatrixView& x, Job& job, Report* report) const {
    std::vector<Vector> arcs = {first().x.arcs(x, job, report)};
    Table left;
    for (std::size_t k = 1; k < pairs.size(); ++k) {
      left = pairs[k - 1].x_residuals(k == 1 ? x : MatrixView(left.matrix()), arcs.back());
      arcs.push_back(pairs[k].x.arcs(left.matrix(), job));
    }
    return arcs;
  }

  // The same for y, from which each pair takes its prediction.
  std::vector<Vector> y_arcs(const MatrixView& y, const std::vector<Vector>& x_arcs,
                             Job& job) const {
    std::vector<Vector> arcs = {first().y.arcs(y, job)};
    Table left;
    for (std::size_t k = 1; k < pairs.size(); ++k) {
      left = pairs[k - 1].y_residuals(k == 1 ? y : MatrixView(left.matrix()), x_arcs[k - 1]);
      arcs.push_back(pairs[k].y.arcs(left.matrix(), job));
    }
    return arcs;
  }

  // For rows [begin, end). Each pair predicts what the one before it leaves, in that one's frame.
  Matrix predict(const std::vector<Vector>& x_arcs, Index begin, Index end) const {
    Matrix prediction;
    for (Index k = size_of(pairs) - 1; k >= 0; --k) {
      Table expected = pairs[k].inner.clipped_at(x_arcs[k].segment(begin, end - begin));
      if (prediction.size() > 0) expected.matrix() += prediction;
      prediction = pairs[k].y.frame().leave(expected);
    }
    return prediction;
  }

  // A pair measures lengths in the frame of the one before it, so their units multiply.
  Matrix scores(const std::vector<Vector>& arcs, ScoredCurve ReciprocalPair::* block) const {
    Matrix result(arcs.front().size(), options.n_components);
    double unit = 1;
    for (Index k = 0; k < result.cols(); ++k) {
      const ScoredCurve& curve = pairs[k].*block;
      result.col(k) = unit * curve.to_scores(arcs[k]);
      unit *= curve.frame().unit();
    }
    return result;
  }
};

ReciprocalCurves::ReciprocalCurves(Model model)
    : model_(std::make_shared<const Model>(std::move(model))) {}

ReciprocalCurves ReciprocalCurves::fit(const MatrixView& x, const MatrixView& y,
                                       const ReciprocalCurvesOptions& options,
                                       const VectorView& sample_weight,
                                       const Execution& execution) {
  options.validate();
  require_rows_for_curve(x);
  require_training_data(y, "y");
  require_same_rows(x, y);
  require(options.n_components <= std::min(x.rows(), x.cols()),
          "n_components must not exceed the rows or the columns of X, which is ", x.rows(), " by ",
          x.cols(), ", got ", options.n_components);
  const Vector weights = checked_weights(sample_weight, x.rows(), "sample_weight");
  Job job(execution, options.n_components * x.rows());

  const Index components = options.whiten ? options.whiten_components.value_or(x.cols()) : 0;
  const Frame::Options x_frame{options.scale, components};
  const Frame::Options y_frame{options.scale, 0};
  const DistinctRows distinct = distinct_rows({&x, &y}, weights);
  Selection rows = distinct.selection;
  if (options.df != kStraightDf) {  // the first PLS pair is that of all rows
    rows = without_strays({&x, &y}, std::move(rows));
    // Stretching a narrow direction can bring out more.
    if (options.scale || options.whiten) {
      const Cloud x_cloud = Frame().fit(x, rows, x_frame);
      const Cloud y_cloud = Frame().fit(y, rows, y_frame);
      const MatrixView x_points = x_cloud.points.matrix();
      const MatrixView y_points = y_cloud.points.matrix();
      rows = rows.at(without_strays({&x_points, &y_points}, all_rows(rows.weights)).rows);
    }
  }

  const Strays strays = Strays::among(distinct, rows);
  const PairFitter fitter({x, rows, strays.rows, x_frame}, {y, rows, strays.rows, y_frame}, job);
  const Stopping stopping{options.max_iter, options.tol};
  std::vector<ReciprocalPair> pairs = {fitter.fit(options.df, stopping, job)};
  const std::optional<double> held_out = fitter.held_out_correlation(pairs[0], stopping, job);
  if (options.n_components > 1) {
    add_pairs(gather(x, rows.rows), gather(y, rows.rows), rows.weights, options, pairs, job);
  }
  job.finish();
  return ReciprocalCurves({options, std::move(pairs), held_out, strays});
}

const ReciprocalCurvesOptions& ReciprocalCurves::options() const { return model_->options; }
const Curve& ReciprocalCurves::x_curve() const { return model_->first().x.curve; }
const Curve& ReciprocalCurves::y_curve() const { return model_->first().y.curve; }
Index ReciprocalCurves::n_features() const { return x_curve().n_features(); }
Index ReciprocalCurves::n_outputs() const { return y_curve().n_features(); }
double ReciprocalCurves::correlation() const { return model_->first().correlation; }
std::optional<double> ReciprocalCurves::cv_correlation() const { return model_->cv_correlation; }
const std::vector<Index>& ReciprocalCurves::strays() const { return model_->strays.rows; }
Index ReciprocalCurves::n_samples() const { return model_->strays.n_samples; }
Index ReciprocalCurves::n_iter() const { return model_->first().rounds; }
bool ReciprocalCurves::converged() const { return model_->first().converged; }

bool ReciprocalCurves::all_converged() const {
  return std::all_of(model_->pairs.begin(), model_->pairs.end(),
                     [](const ReciprocalPair& pair) { return pair.converged; });
}

double ReciprocalCurves::x_origin() const {
  return model_->first().x.origin * model_->first().x.frame().unit();
}

double ReciprocalCurves::y_origin() const {
  return model_->first().y.origin * model_->first().y.frame().unit();
}

Vector ReciprocalCurves::x_scores(const MatrixView& x, const Execution& execution) const {
  return model_->first().x.to_scores(x_curve().model().project(x, Ends::kSlide, execution).arcs);
}

Vector ReciprocalCurves::y_scores(const MatrixView& y, const Execution& execution) const {
  return model_->first().y.to_scores(y_curve().model().project(y, Ends::kSlide, execution).arcs);
}

Matrix ReciprocalCurves::transform(const MatrixView& x, const Execution& execution,
                                   Report* report) const {
  Job job(execution, options().n_components * x.rows());
  const std::vector<Vector> arcs = model_->x_arcs(x, job, report);
  job.finish();
  return model_->scores(arcs, &ReciprocalPair::x);
}

std::pair<Matrix, Matrix> ReciprocalCurves::transform(const MatrixView& x, const MatrixView& y,
                                                      const Execution& execution,
                                                      Report* report) const {
  require_same_rows(x, y);
  Job job(execution, 2 * options().n_components * x.rows());
  const std::vector<Vector> x_arcs = model_->x_arcs(x, job, report);
  const std::vector<Vector> y_arcs = model_->y_arcs(y, x_arcs, job);
  job.finish();
  return {model_->scores(x_arcs, &ReciprocalPair::x), model_->scores(y_arcs, &ReciprocalPair::y)};
}

Matrix ReciprocalCurves::predict(const MatrixView& x, const Execution& execution,
                                 Report* report) const {
  Job job(execution, options().n_components * x.rows());
  const std::vector<Vector> arcs = model_->x_arcs(x, job, report);
  Matrix prediction(x.rows(), n_outputs());
  parallel_for(job, x.rows(), rows_per_chunk(n_outputs()), [&] {
    return [&](Index begin, Index end) {
      prediction.middleRows(begin, end - begin) = model_->predict(arcs, begin, end);
    };
  });
  job.finish();
  return prediction;
}

Matrix ReciprocalCurves::inner_relation(const VectorView& x_scores) const {
  require_finite(Eigen::Map<const Matrix>(x_scores.data(), x_scores.size(), 1), "the score");
  const ReciprocalPair& pair = model_->first();
  return pair.y.frame().leave(pair.inner.clipped_at(pair.x.to_arcs(x_scores)));
}

std::string ReciprocalCurves::to_bytes(const Metadata& metadata) const {
  const ReciprocalCurvesOptions& chosen = options();
  Record record;
  record.set("df", chosen.df).set("scale", chosen.scale).set("whiten", chosen.whiten);
  record.set("whiten_components", chosen.whiten_components);
  record.set("max_iter", chosen.max_iter).set("tol", chosen.tol);
  std::vector<Record> pairs;
  pairs.reserve(model_->pairs.size());
  for (const ReciprocalPair& pair : model_->pairs) pairs.push_back(pair.record());
  record.set("pairs", std::move(pairs)).set("cv_correlation", cv_correlation());
  record.set("strays", model_->strays.record());
  return encode_model(kReciprocalCurvesType, record, completed(metadata), n_features());
}

ReciprocalCurves ReciprocalCurves::from_bytes(std::string_view bytes) {
  Metadata metadata;
  const Record record = decode_model(bytes, kReciprocalCurvesType, &metadata);
  std::vector<ReciprocalPair> pairs;
  for (const Record& fields : record.records("pairs")) {
    ReciprocalPair pair = ReciprocalPair::from(fields);
    require_intact(pairs.empty() || (pair.x.frame().data_cols() == pairs.back().x.frame().cols() &&
                                     pair.y.frame().data_cols() == pairs.back().y.frame().cols()),
                   "a pair of curves does not fit the one before it");
    pairs.push_back(std::move(pair));
  }
  ReciprocalCurvesOptions options;
  options.df = record.optional_number("df");
  options.scale = record.flag("scale");
  options.whiten = record.flag("whiten");
  options.whiten_components = record.optional_integer("whiten_components", 1);
  options.max_iter = record.integer("max_iter", 1);
  options.tol = record.number("tol");
  options.n_components = size_of(pairs);
  options.validate();
  ReciprocalCurves loaded({options, std::move(pairs), record.optional_number("cv_correlation"),
                           Strays::from(record.record("strays"))});
  loaded.set_metadata(std::move(metadata));
  return loaded;
}

}  // namespace localdr
