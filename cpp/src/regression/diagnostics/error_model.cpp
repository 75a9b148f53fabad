#include "regression/diagnostics/error_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

namespace localdr {
namespace {

// Only this share of the clues' weights is learnt. The rest is shared equally, since any clue may
// be the one that shows a drift.
constexpr double kLearnedShare = 0.3;
constexpr int kWeightSteps = 40;
// The clues are fitted to the same errors that calibrate the intervals, which makes those too
// narrow. They are widened as if that had cost this many degrees of freedom.
constexpr double kRowsSpentOnClues = 3;

double level_of(const Targets& targets, double y) {
  return targets.difference(y, targets.scaling.origin()(0, 0));
}

// The errors on a scale, in scaled units as they are at its unit.
Vector errors_on(const ErrorScale& scale, const Vector& references, const Vector& errors,
                 double unit) {
  if (scale.is_linear()) return errors;
  return references.binaryExpr(
      errors, [&](double y, double error) { return scale.difference(y + error * unit, y) / unit; });
}

// The scale on which the errors are most likely, as Laplace errors of one size.
ErrorScale likeliest_scale(const Vector& references, const Vector& errors, const Vector& shares,
                           double unit) {
  // Another scale must make the errors this much likelier, as a logarithm.
  constexpr double kClearGain = 5;
  // A floor gives zero a logarithm. It is so low that only this share of positive values lie below
  // it.
  constexpr double kShareBelowFloor = 0.02;
  ErrorScale best;
  std::vector<double> positive;
  std::copy_if(references.begin(), references.end(), std::back_inserter(positive),
               [](double y) { return y > 0; });
  if (references.minCoeff() < 0 || positive.empty() || !(unit > 0)) return best;
  const auto cost_of = [&](const ErrorScale& scale) {
    const Vector slopes = references.unaryExpr([&](double y) { return std::log(scale.slope(y)); });
    const double size = shares.dot(errors_on(scale, references, errors, unit).cwiseAbs());
    return (std::log(size + ErrorModel::kLeastError) - shares.dot(slopes)) / shares.squaredNorm();
  };
  double least = cost_of(best) - kClearGain;
  for (const double power : {0.5, 0.0}) {
    const ErrorScale scale{power, quantile(positive, kShareBelowFloor), quantile(positive, 0.5)};
    if (const double cost = cost_of(scale); cost < least)
      std::tie(best, least) = std::pair(scale, cost);
  }
  return best;
}

}  // namespace

ErrorModel::ErrorModel(Job& job, const Context& context, std::vector<Index> tested,
                       const RowArray& shares, const CrossFit& cross_fit)
    : tested_(std::move(tested)),
      shares_(shares.max(Targets::kNegligibleWeight).transpose()),
      errors_(cross_fit.results),
      levels_(errors_) {
  const Targets& targets = context.set.targets;
  const Vector references = targets.y.select(tested_);
  levels_ += references.unaryExpr([&](double y) { return level_of(targets, y); });
  scale_ = likeliest_scale(references, errors_, shares_, targets.scaling.units()[0]);
  const Vector on_scale = errors_on(scale_, references, errors_, targets.scaling.units()[0]);
  stops_at_zero_ = !scale_.is_linear() || references.minCoeff() == 0;
  sizes_ = on_scale.cwiseAbs();
  index_tested_rows(context.set.x.rows());

  const Matrix held_out =
      clues(job, context, context.set.x.select(tested_), levels_, cross_fit.spreads,
            [&](Index i, Index other) { return cross_fit.parts[i] != cross_fit.parts[other]; });
  usual_ = held_out.transpose().lazyProduct(shares_);
  usual_ = (usual_.array() > kLeastError).select(usual_, 0.0);
  const Matrix guesses = variances(held_out);
  learn_weights(guesses);

  learn_ratios(on_scale.array() / guesses.lazyProduct(clue_weights_).array().sqrt());
}

// A positive error is a reference below its prediction.
void ErrorModel::learn_ratios(Vector ratios) {
  // The sides start as if this many rows had shown them to be equal.
  constexpr double kRowsWithEqualSides = 100;
  const double n = 1 / shares_.squaredNorm();
  const RowArray below = ratios.transpose().array().max(0.0);
  const RowArray above = (-ratios).transpose().array().max(0.0);
  const double lower = std::sqrt((shares_.transpose().array() * below.square()).sum());
  const double upper = std::sqrt((shares_.transpose().array() * above.square()).sum());
  if (lower + upper > kLeastError) {
    const double lean = (upper - lower) / (upper + lower) * n / (n + kRowsWithEqualSides);
    sides_ << 1 - lean, 1 + lean;
  }
  ratios = (below / sides_[0] + above / sides_[1]).transpose();
  const std::vector<Index> order = ranked(ratios);
  tail_power_ = 1 + kRowsSpentOnClues / static_cast<double>(ratios.size());
  ratios_ = ratios(order) * tail_power_;
  ratio_shares_ = shares_(order);
  std::partial_sum(ratio_shares_.begin(), ratio_shares_.end(), ratio_shares_.begin());
}

ErrorModel::ErrorModel(const Record& record, const Samples& samples)
    : tested_(record.integers("tested", Record::kAny, -1, samples.end() - 1)),
      shares_(record.vector("shares", size_of(tested_))),
      errors_(record.vector("errors", shares_.size())),
      levels_(record.vector("levels", shares_.size())),
      sizes_(errors_.cwiseAbs()),
      errors_nearby_(record.integer("errors_nearby", 1)),
      errors_at_level_(record.integer("errors_at_level", 1)),
      rows_for_distance_(record.integer("rows_for_distance", 1)),
      least_variance_(record.number("least_variance")),
      tail_power_(record.number("tail_power")),
      usual_(record.vector("usual", kClues)),
      clue_weights_(record.vector("clue_weights", kClues)),
      ratios_(record.vector("ratios", shares_.size())),
      ratio_shares_(record.vector("ratio_shares", shares_.size())) {
  if (record.has("sides")) {
    scale_ = {record.number("power"), record.number("floor"), record.number("unit")};
    sizes_ = record.vector("sizes", shares_.size());
    sides_ = record.vector("sides", 2);
    stops_at_zero_ = record.flag("stops_at_zero");
  }
  require_intact(scale_.is_linear() ||
                     (scale_.power >= 0 && scale_.power < 1 && scale_.floor > 0 && scale_.unit > 0),
                 "the scale of its errors is out of range");
  require_intact(!tested_.empty() && shares_.minCoeff() > 0 && std::abs(shares_.sum() - 1) < 1e-6 &&
                     least_variance_ > 0 && tail_power_ >= 1 &&
                     tail_power_ <= 1 + kRowsSpentOnClues && clue_weights_.minCoeff() >= 0 &&
                     ratios_.minCoeff() >= 0 && sizes_.minCoeff() >= 0 && sides_.minCoeff() > 0,
                 "its held-out errors are out of range");
  index_tested_rows(samples.end());
}

Record ErrorModel::record(const Samples& samples) const {
  std::vector<Index> tested = tested_;
  for (Index& row : tested) row = std::max<Index>(row - samples.first, -1);
  Record record;
  record.set("tested", tested).set("shares", shares_).set("errors", errors_).set("levels", levels_);
  record.set("errors_nearby", errors_nearby_).set("errors_at_level", errors_at_level_);
  record.set("rows_for_distance", rows_for_distance_).set("least_variance", least_variance_);
  record.set("power", scale_.power).set("floor", scale_.floor).set("unit", scale_.unit);
  record.set("sizes", sizes_).set("sides", sides_).set("stops_at_zero", stops_at_zero_);
  record.set("tail_power", tail_power_).set("usual", usual_).set("clue_weights", clue_weights_);
  record.set("ratios", ratios_).set("ratio_shares", ratio_shares_);
  return record;
}

void ErrorModel::index_tested_rows(Index rows) {
  by_level_ = ranked(levels_);
  place_of_row_.assign(rows, -1);
  for (Index i = 0; i < size_of(tested_); ++i) {
    if (tested_[i] >= 0) place_of_row_[tested_[i]] = i;
  }
}

// The errors of the nearest rows, the distance to them, the errors at similar predictions, how far
// the prediction is from the median of y, and how much the members disagree.
Matrix ErrorModel::clues(Job& job, const Context& context, const MatrixView& queries,
                         const Vector& levels, const Vector& spreads,
                         const RowFilter& counts) const {
  Matrix result(queries.rows(), kClues);
  const RowFilter is_tested = [&](Index i, Index row) {
    return row < size_of(place_of_row_) && place_of_row_[row] >= 0 &&
           (!counts || counts(i, place_of_row_[row]));
  };
  const auto read_clues = [&](Index i, Neighborhood& nearby) {
    double total = 0;
    double share = 0;
    for (const Index row : nearby.rows) {
      total += shares_[place_of_row_[row]] * sizes_[place_of_row_[row]];
      share += shares_[place_of_row_[row]];
    }
    const Scaling& of_y = context.set.targets.scaling;
    const double unit = of_y.units()[0];
    const double prediction = of_y.origin()(0, 0) + levels[i] * unit;
    const double level =
        scale_.is_linear() ? levels[i] : scale_.difference(prediction, of_y.origin()(0, 0)) / unit;
    OrderStatistics order;
    nearby.keep_nearest(rows_for_distance_, order);
    result.row(i) << total / share, as_vector(nearby.distances).mean(),
        mean_error_at_level(levels[i], [&](Index other) { return !counts || counts(i, other); }),
        std::abs(level), spreads[i] * scale_.slope(prediction);
  };
  weigh_queries(job, context.euclidean(), {errors_nearby_, Kernel::kUniform, {}}, queries,
                is_tested, [&] { return read_clues; });
  return result;
}

// Walks outwards from the level, and takes in all that are tied with the last.
double ErrorModel::mean_error_at_level(double level,
                                       const std::function<bool(Index)>& counts) const {
  const auto gap = [&](const auto& place) { return std::abs(levels_[*place] - level); };
  auto above = std::partition_point(by_level_.begin(), by_level_.end(),
                                    [&](Index i) { return levels_[i] < level; });
  auto below = std::make_reverse_iterator(above);
  double total = 0;
  double share = 0;
  double reach = 0;
  for (Index taken = 0; above != by_level_.end() || below != by_level_.rend();) {
    const bool up =
        below == by_level_.rend() || (above != by_level_.end() && gap(above) <= gap(below));
    const Index i = up ? *above++ : *below++;
    if (taken >= errors_at_level_ && gap(&i) > reach * (1 + Neighborhood::kTieTolerance)) break;
    if (!counts(i)) continue;
    if (taken++ < errors_at_level_) reach = gap(&i);
    total += shares_[i] * sizes_[i];
    share += shares_[i];
  }
  return total / share;
}

Matrix ErrorModel::variances(const Matrix& clues) const {
  Matrix result = Matrix::Constant(clues.rows(), kClues, least_variance_ + 1);
  for (Index c = 0; c < kClues; ++c) {
    if (usual_[c] > 0)
      result.col(c) = least_variance_ + (clues.col(c).array() / usual_[c]).square();
  }
  return result;
}

// Multiplicative steps towards the weights under which Laplace errors are most likely.
void ErrorModel::learn_weights(const Matrix& variances) {
  clue_weights_ = Vector::Constant(kClues, 1.0 / kClues);
  if (rmse() <= kLeastError) return;
  for (int step = 0; step < kWeightSteps; ++step) {
    const Vector squares = variances.lazyProduct(clue_weights_);
    const Vector expected = shares_.cwiseQuotient(squares);
    const Vector observed = expected.array() * sizes_.array() / squares.array().sqrt();
    clue_weights_.array() *= variances.transpose().lazyProduct(observed).array() /
                             variances.transpose().lazyProduct(expected).array();
    clue_weights_ /= clue_weights_.sum();
  }
  clue_weights_ = kLearnedShare * clue_weights_.array() + (1 - kLearnedShare) / kClues;
}

Vector ErrorModel::expected_errors(Job& job, const Context& context, const MatrixView& queries,
                                   const Vector& predictions, const Vector& spreads) const {
  const Vector levels =
      predictions.unaryExpr([&](double y) { return level_of(context.set.targets, y); });
  const Matrix guesses = variances(clues(job, context, queries, levels, spreads, {}));
  Vector expected(queries.rows());
  for (Index i = 0; i < expected.size(); ++i) {
    expected[i] = std::sqrt(dot(guesses.row(i).data(), clue_weights_.data(), kClues)) /
                  scale_.slope(predictions[i]);
  }
  return expected;
}

double ErrorModel::mean_ratio() const {
  const Index n = ratios_.size();
  return ratios_.dot(ratio_shares_) - ratios_.tail(n - 1).dot(ratio_shares_.head(n - 1));
}

double ErrorModel::multiple(double coverage) const {
  // With equal weights, this is the error of rank ⌈coverage · (n + 1)⌉.
  constexpr double kRounding = 1e-12;
  const double n = 1 / shares_.squaredNorm();
  const double share = std::min(coverage * (n + 1), n - 0.5) / n - kRounding;
  Index rank = 0;
  while (rank + 1 < ratios_.size() && ratio_shares_[rank] < share) ++rank;
  // Beyond what n errors can show, assume an exponential tail, or with few errors a longer one.
  return ratios_[rank] *
         std::pow(std::max(1.0, std::log1p(-coverage) / -std::log(n + 1)), tail_power_);
}

}  // namespace localdr
