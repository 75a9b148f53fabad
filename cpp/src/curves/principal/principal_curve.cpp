#include "localdr/principal_curve.hpp"

#include <algorithm>
#include <utility>

#include "curves/geometry/curve_model.hpp"
#include "curves/principal/principal_search.hpp"
#include "curves/rows/arguments.hpp"
#include "curves/rows/axes.hpp"
#include "curves/rows/replicates.hpp"
#include "curves/rows/resampling.hpp"
#include "curves/rows/strays.hpp"
#include "curves/tree/forks.hpp"
#include "io/container.hpp"
#include "support/order_statistics.hpp"
#include "support/validation.hpp"

namespace localdr {

using namespace curves;

namespace {

constexpr std::string_view kPrincipalCurveType = "PrincipalCurve";

Polyline starting_polyline(const PrincipalCurveOptions& options, const Frame& frame) {
  const Matrix& given = options.initial_curve;
  const Table points = frame.enter(given, 0, given.rows(), "init");
  Polyline line = connect(points, first_numbers(points.rows()), options.closed);
  require(line.length() > 0, "init must hold at least two distinct points");
  return line;
}

Polyline orient_open(const Polyline& line, const std::optional<Table>& start, Job& job) {
  bool reverse = runs_backwards(line.back() - line.front());
  if (start && start->rows() > 1) {
    // The mean of rows that follow a bend can be nearer to the wrong end.
    const Vector arcs = line.project(*start, Ends::kStop, job).arcs;
    const double middle = OrderStatistics().median(arcs.data(), arcs.size());
    if (2 * middle != line.length()) reverse = 2 * middle > line.length();
  } else if (start) {
    // |s − a|² − |s − b|² as a product, which keeps its sign however far away s is.
    const auto a = line.front();
    const auto b = line.back();
    const double nearer_to_last = ((b - a) * (2 * start->row() - a - b)).sum();
    if (nearer_to_last != 0) reverse = nearer_to_last > 0;
  }
  return reverse ? line.reversed() : line;
}

// Anticlockwise in the first two columns in which the loop is wide, from the mean of `start` or
// else from the loop's highest value in the first of them.
Polyline orient_closed(Polyline line, const std::optional<Table>& start, Job& job) {
  // A column narrower than this share of the widest may be noise, which would set no direction.
  constexpr double kWideShare = 0.1;
  const Matrix vertices = line.vertices().matrix();
  const RowArray widths = vertices.colwise().maxCoeff() - vertices.colwise().minCoeff();
  const double wide = kWideShare * widths.maxCoeff();
  std::vector<Index> columns = first_numbers(widths.size());
  std::stable_partition(columns.begin(), columns.end(), [&](Index j) { return widths[j] >= wide; });
  const auto x = vertices.col(columns[0]);
  const auto y = vertices.col(columns[columns.size() > 1 ? 1 : 0]);

  Index highest = 0;
  x.maxCoeff(&highest);
  line = line.starting_at(
      start ? line.project(Table(start->matrix().colwise().mean()), Ends::kStop, job).arcs[0]
            : line.arcs()[highest]);
  double area = 0;
  for (Index k = 1; k < vertices.rows(); ++k) area += x[k - 1] * y[k] - x[k] * y[k - 1];
  return area < 0 ? line.reversed() : line;
}

}  // namespace

void PrincipalCurveOptions::validate() const {
  validate_iteration(df, max_iter, tol);
  if (closed && df) {
    require(*df >= kFewestClosedDf, "a closed curve needs df of at least ", kFewestClosedDf,
            ", got ", *df);
  }
  if (init == CurveInit::kPolyline) {
    require(initial_curve.rows() >= 2 && initial_curve.cols() > 0,
            "init must hold at least two distinct points, got ", initial_curve.rows(), " by ",
            initial_curve.cols());
    require_finite(initial_curve, "init");
  } else {
    require(initial_curve.size() == 0, "initial_curve needs init = CurveInit::kPolyline");
  }
  if (start) require_finite(*start, "start");
}

struct PrincipalCurve::Model {
  PrincipalCurveOptions options;
  Curve curve;
  Index n_iter;
  bool converged;
  Strays strays;
  bool data_forks;

  static Model fit(const MatrixView& x, const PrincipalCurveOptions& options, const Vector& weights,
                   bool seek_forks, Job& job);
};

PrincipalCurve::Model PrincipalCurve::Model::fit(const MatrixView& x,
                                                 const PrincipalCurveOptions& options,
                                                 const Vector& weights, bool seek_forks, Job& job) {
  const DistinctRows distinct = distinct_rows({&x}, weights);
  // The first principal component is that of all rows.
  const Selection rows =
      options.df == kStraightDf ? distinct.selection : without_strays({&x}, distinct.selection);
  Strays strays = Strays::among(distinct, rows);
  const FramedBlock block(x, rows, strays.rows);
  const Cloud& cloud = block.kept;
  PrincipalSearch search;
  search.df = options.df;
  search.closed = options.closed;
  search.stopping = {options.max_iter, options.tol};
  search.explore = options.init == CurveInit::kAuto;
  if (options.init == CurveInit::kPolyline)
    search.initial_curve = starting_polyline(options, block.frame);
  const std::optional<Table> start = enter_start(options.start, block.frame);

  const std::optional<Cloud> means = sample_means(cloud, job);
  const Cloud& samples = means ? *means : cloud;
  std::optional<Forks> forks;
  if (seek_forks) {
    search.axes = signal_axes(samples);
    forks = Forks::find(samples, *search.axes, job);
  }
  const PrincipalFit fit = find_principal_curve(cloud, means, search, job);
  const Polyline line =
      options.closed ? orient_closed(fit.line, start, job)
                     : orient_open(covering(fit.line, fit.projection.arcs, cloud, job), start, job);
  Curve::Model curve{block.frame, line, options.closed, fit.df};
  curve.set_far_distance(block, job);
  // A curve that the options held back is no fair rival for a doubtful tree.
  const bool is_rival = search.explore && !search.df;
  const bool data_forks = forks && (forks->are_plain() || (is_rival && forks->beat(fit.line)));
  return {options,       Curve(std::move(curve)), fit.rounds,
          fit.converged, std::move(strays),       data_forks};
}

PrincipalCurve::PrincipalCurve(Model model)
    : model_(std::make_shared<const Model>(std::move(model))) {}

PrincipalCurve PrincipalCurve::fit(const MatrixView& x, const PrincipalCurveOptions& options,
                                   const VectorView& sample_weight, const Execution& execution) {
  options.validate();
  require_rows_for_curve(x);
  if (options.init == CurveInit::kPolyline)
    require_queries(options.initial_curve, x.cols(), "init");
  PrincipalCurveOptions checked = options;
  checked.start = checked_start(options.start, x.cols());
  const Vector weights = checked_weights(sample_weight, x.rows(), "sample_weight");
  Job job(execution, x.rows());
  const bool seek_forks = !options.closed && options.df != kStraightDf;
  Model model = Model::fit(x, checked, weights, seek_forks, job);
  job.finish();
  return PrincipalCurve(std::move(model));
}

Matrix PrincipalCurve::resample(const MatrixView& x, Index n_resamples, std::uint64_t seed,
                                const VectorView& sample_weight, const Execution& execution) const {
  const Vector weights = weights_to_resample(x, n_features(), n_resamples, sample_weight);
  Matrix ranks(n_resamples, x.rows());
  Job job(execution, ranks.size() + x.rows());
  const Vector fitted = unit_ranks(curve().model().project(x, Ends::kStop, job).arcs);
  parallel_for(job, n_resamples, 1, [&] {
    return [&](Index k, Index /*end*/) {
      const Model refit = Model::fit(x, options(), resampled_weights(weights, seed, k), false, job);
      // Rows that were not drawn may lie beyond an end, and keep their order there.
      const Ends ends = options().closed ? Ends::kStop : Ends::kSlide;
      const Vector arcs = refit.curve.model().project(x, ends, job).arcs;
      ranks.row(k) = ranks_turned_like(arcs, fitted, options().closed).transpose();
    };
  });
  job.finish();
  return ranks;
}

const PrincipalCurveOptions& PrincipalCurve::options() const { return model_->options; }
const Curve& PrincipalCurve::curve() const { return model_->curve; }
Index PrincipalCurve::n_features() const { return curve().n_features(); }
const std::vector<Index>& PrincipalCurve::strays() const { return model_->strays.rows; }
Index PrincipalCurve::n_samples() const { return model_->strays.n_samples; }
Index PrincipalCurve::n_iter() const { return model_->n_iter; }
bool PrincipalCurve::data_forks() const { return model_->data_forks; }
bool PrincipalCurve::converged() const { return model_->converged; }

double PrincipalCurve::score(const MatrixView& x, const VectorView& sample_weight,
                             const Execution& execution) const {
  const Curve::Model& fitted = curve().model();
  const Vector squares = fitted.project(x, Ends::kStop, execution).squared_distances;
  Vector weights = checked_weights(sample_weight, x.rows(), "sample_weight");
  weights /= weights.maxCoeff();
  return -mean(squares, weights) / weights.sum() * fitted.frame.unit() * fitted.frame.unit();
}

std::string PrincipalCurve::to_bytes(const Metadata& metadata) const {
  const PrincipalCurveOptions& chosen = options();
  Record record;
  record.set("df", chosen.df).set("init", chosen.init).set("closed", chosen.closed);
  record.set("start", chosen.start).set("max_iter", chosen.max_iter).set("tol", chosen.tol);
  if (chosen.init == CurveInit::kPolyline) record.set("initial_curve", chosen.initial_curve);
  record.set("curve", curve().model().record()).set("strays", model_->strays.record());
  record.set("n_iter", n_iter()).set("converged", converged()).set("data_forks", data_forks());
  return encode_model(kPrincipalCurveType, record, completed(metadata), n_features());
}

PrincipalCurve PrincipalCurve::from_bytes(std::string_view bytes) {
  Metadata metadata;
  const Record record = decode_model(bytes, kPrincipalCurveType, &metadata);
  PrincipalCurveOptions options;
  options.df = record.optional_number("df");
  options.init = record.choice("init", CurveInit::kPolyline);
  options.closed = record.flag("closed");
  options.max_iter = record.integer("max_iter", 1);
  options.tol = record.number("tol");
  const Curve curve = Curve::Model::from(record.record("curve"), "X", options.closed);
  if (options.init == CurveInit::kPolyline) {
    options.initial_curve = record.matrix("initial_curve", Record::kAny, curve.n_features());
  }
  if (record.has("start"))
    options.start = checked_start(record.matrix("start"), curve.n_features());
  const Index n_iter = record.integer("n_iter", 1, options.max_iter);
  const bool converged = record.flag("converged");
  options.validate();
  PrincipalCurve loaded({std::move(options), curve, n_iter, converged,
                         Strays::from(record.record("strays")),
                         record.has("data_forks") && record.flag("data_forks")});
  loaded.set_metadata(std::move(metadata));
  return loaded;
}

}  // namespace localdr
