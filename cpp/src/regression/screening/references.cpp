#include "regression/screening/references.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "regression/screening/support.hpp"

namespace localdr {
namespace {

// The judge's models need only be good enough to tell gross errors, and must be quick.
constexpr Index kJudgeFolds = 4;
constexpr Index kJudgeTrainingRows = 2000;
constexpr Index kJudgeTestedRows = 150;
constexpr Index kJudgeCounts[] = {1, 2, 3, 4, 6, 8, 11, 15, 20};
// Doubted rows get their closer look in batches, worst first, until one batch holds no surprise.
constexpr Index kLookedAtTogether = 100;
// An error this surprising is kept out of the next round's models, so that it cannot hide.
constexpr double kDoubtfulError = 4;
constexpr int kMostRounds = 6;
// Errors are read at this quantile: above the median, since real ones have long tails.
constexpr double kScaleShare = 0.75;
// Where the two models disagree, neither need be right.
constexpr double kShareOfDisagreement = 0.25;
// An error is ordinary if this many of the twenty rows with the most similar predictions are off
// to the same side, by at least a third as much.
constexpr Index kFewestAtLevel = 3;
constexpr double kLikeError = 3;
// The first round does without values this many central ranges outside the central range.
constexpr double kFarRanges = 3;
// Predictions foretell a far value if they correlate with it by this many standard errors. That is
// enough for 0, which is often real. Any other value needs a clear correlation too.
constexpr double kBeyondChance = 3;
constexpr double kClearCorrelation = 0.5;

std::vector<Index> judge_counts(const View& view) {
  const Index most = std::max<Index>((view.scaling().spreads() > 0).count(), 1);
  std::vector<Index> counts;
  for (const Index count : kJudgeCounts) {
    if (counts.empty() || counts.back() < most) counts.push_back(std::min(count, most));
  }
  return counts;
}

// The row of `errors` whose sizes have the least sum of square roots, which wild ones cannot sway.
Index most_accurate(const Matrix& errors) {
  Index best = 0;
  errors.cwiseAbs().cwiseSqrt().rowwise().sum().minCoeff(&best);
  return best;
}

std::vector<Index> rows_of_verdicts(const std::vector<Verdict>& verdicts, double least) {
  std::vector<Index> rows;
  for (const Verdict& verdict : verdicts) {
    if (verdict.surprise > least) rows.push_back(verdict.row);
  }
  std::sort(rows.begin(), rows.end());
  return rows;
}

std::vector<double> values_of(const Samples& samples, const std::vector<Index>& rows,
                              Index output) {
  std::vector<double> values;
  values.reserve(rows.size());
  for (const Index row : rows) values.push_back(samples.y.row(row)[output]);
  return values;
}

std::pair<double, double> central_range(const std::vector<double>& values) {
  return {quantile(values, 0.1), quantile(values, 0.9)};
}

// The rows whose value is far outside the central range of `values`.
std::vector<Index> far_rows(const Samples& samples, const Holdout& plan, Index output,
                            const std::vector<double>& values) {
  const auto [low, high] = central_range(values);
  std::vector<Index> rows;
  for (const Index row : plan.rows()) {
    const double value = samples.y.row(row)[output];
    if (low < high && samples.believed[row] == 0 &&
        std::max(low - value, value - high) > kFarRanges * (high - low))
      rows.push_back(row);
  }
  std::sort(rows.begin(), rows.end());
  return rows;
}

// Each value once, but for the one furthest out, which among few values would set the range.
std::vector<double> inner_levels(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  if (values.size() < 3) return values;
  const bool lowest = values[1] - values[0] > values.back() - values[values.size() - 2];
  values.erase(lowest ? values.begin() : values.end() - 1);
  return values;
}

// The rows that the first round does without. A frequent value is inside the central range however
// far it is from all others. It is a code if the inputs do not foretell it, and else a regime.
std::vector<Index> first_doubts(Job& job, const Samples& samples, const View& view,
                                const Holdout& plan, const ColumnModel& columns, Index output) {
  const std::vector<double> values = values_of(samples, plan.rows(), output);
  const std::vector<double> levels = inner_levels(values);
  const std::vector<Index> rare = far_rows(samples, plan, output, values);
  const std::vector<Index> far = far_rows(samples, plan, output, levels);
  std::vector<Index> frequent;
  std::set_difference(far.begin(), far.end(), rare.begin(), rare.end(),
                      std::back_inserter(frequent));
  std::vector<Index> doubts = rare;
  if (frequent.empty()) return doubts;

  const bool is_zero = as_vector(values_of(samples, frequent, output)).isZero(0);
  const Judge trusting(job, samples, view, plan, columns, output, rare);
  if (trusting.foretells(frequent, quantile(levels, 0.5), is_zero ? 0 : kClearCorrelation))
    return doubts;
  doubts.insert(doubts.end(), frequent.begin(), frequent.end());
  std::sort(doubts.begin(), doubts.end());
  return doubts;
}

}  // namespace

Judge::Judge(Job& job, const Samples& samples, const View& view, const Holdout& plan,
             const ColumnModel& columns, Index output, const std::vector<Index>& distrusted)
    : job_(job),
      samples_(samples),
      view_(view),
      plan_(plan),
      columns_(columns),
      output_(output),
      trusted_(samples, {output}, true, {}, distrusted),
      fold_of_row_(samples.end()) {
  for (const Index row : plan.tested(kJudgeTestedRows)) {
    if (trusted_.present(row)) trusted_rows_.push_back(row);
  }
  fit_global();
  choose_local_count();
}

void Judge::fit_global() {
  const TrainingSet set = context().set;
  const FoldList folds = plan_.folds(kJudgeFolds, samples_.end());
  const std::vector<Index> counts = judge_counts(view_);
  std::vector<std::vector<LinearFit>> fits(folds.folds.size());
  const auto fit_fold = [&](Index f, Index /*end*/) {
    std::vector<Index> rows = plan_.training(folds.folds[f]);
    rows.erase(
        std::remove_if(rows.begin(), rows.end(), [&](Index row) { return !trusted_.present(row); }),
        rows.end());
    DirectSolver solver(set, {});
    solver.prepare(trusted_.evenly(spread_sample(rows.empty() ? trusted_.present_rows() : rows,
                                                 kJudgeTrainingRows)),
                   {counts.back()});
    for (const Index count : counts) fits[f].push_back(solver.linear_fit(count));
    for (const Index row : folds.folds[f].tested) fold_of_row_[row] = f;
  };
  parallel_for(job_, size_of(folds.folds), 1, [&] { return fit_fold; });

  Matrix errors(counts.size(), trusted_rows_.size());
  Table workspace;
  for (Index i = 0; i < errors.cols(); ++i) {
    const Index row = trusted_rows_[i];
    for (Index c = 0; c < errors.rows(); ++c) {
      fits[fold_of_row_[row]][c].predict(set, set.x.row(row), &errors(c, i), workspace);
      errors(c, i) = trusted_.difference(errors(c, i), *trusted_.y.row(row));
    }
  }
  for (const std::vector<LinearFit>& fold : fits) global_.push_back(fold[most_accurate(errors)]);
}

double Judge::global_prediction(Index row, Table& workspace) const {
  const TrainingSet set = context().set;
  double prediction = 0;
  global_[fold_of_row_[row]].predict(set, set.x.row(row), &prediction, workspace);
  return prediction;
}

void Judge::choose_local_count() {
  const std::vector<Index> counts = judge_counts(view_);
  Matrix errors(counts.size(), trusted_rows_.size());
  const auto record = [&](Index i, Index /*fit*/, const Query& query) {
    for (Index c = 0; c < errors.rows(); ++c) {
      errors(c, i) =
          trusted_.difference(query.estimates.predictions(c, 0), *trusted_.y.row(trusted_rows_[i]));
    }
  };
  solve_rows(job_, context().euclidean(), {{kUsualLocality, {counts}}}, trusted_rows_,
             plan_.withholding(trusted_rows_), [&] { return record; });
  const Index best = most_accurate(errors);
  local_count_ = counts[best];

  errors_.resize(2, errors.cols());
  errors_.row(0) = errors.row(best);
  Table workspace;
  for (Index i = 0; i < errors.cols(); ++i) {
    const Index row = trusted_rows_[i];
    errors_(1, i) = trusted_.difference(global_prediction(row, workspace), *trusted_.y.row(row));
  }
  const auto scale_of = [&](Index model) {
    return normal_scale(as_list(errors_.row(model).cwiseAbs().transpose()), kScaleShare);
  };
  scale_ = std::max(std::min(scale_of(0), scale_of(1)), kLeastErrorScale);
}

bool Judge::foretells(const std::vector<Index>& rows, double center, double correlation) const {
  RowArray all(errors_.cols());
  RowArray chosen(errors_.cols());
  for (Index i = 0; i < all.size(); ++i) {
    all[i] = trusted_.difference(*trusted_.y.row(trusted_rows_[i]), center);
    chosen[i] = std::binary_search(rows.begin(), rows.end(), trusted_rows_[i]) ? all[i] : 0;
  }
  if (all.size() == 0) return false;
  chosen -= chosen.mean();
  const double least =
      std::max(correlation, kBeyondChance / std::sqrt(static_cast<double>(all.size())));
  for (Index model = 0; model < errors_.rows(); ++model) {
    RowArray predicted = all + errors_.row(model).array();
    predicted -= predicted.mean();
    if ((predicted * chosen).sum() > least * predicted.matrix().norm() * chosen.matrix().norm())
      return true;
  }
  return false;
}

double Judge::fill_deviation(Index row, const ConstRow& slopes) const {
  if (samples_.gaps[row].empty()) return 0;
  const RowArray unscaled = slopes * view_.scaling().factors().row();
  Table workspace;
  return columns_.fill_deviation(
      samples_.gaps[row],
      view_.recipe().pull_back(samples_.x.row(row), unscaled.data(), workspace));
}

double Judge::surprise_without(const Outlier& reading) const {
  RowArray x = samples_.x.matrix().row(reading.row);
  x[reading.column] = reading.expected;
  Table seen;
  Table workspace;
  double prediction = 0;
  global_.front().predict(context().set, view_.recipe().apply(x.data(), seen), &prediction,
                          workspace);
  return trusted_.difference(samples_.y.row(reading.row)[output_], prediction) / scale_;
}

double Judge::share_after_filling(Index row) const {
  return filled_share(fill_deviation(row, global_[fold_of_row_[row]].slopes().row()), scale_);
}

std::vector<Verdict> Judge::judge(const std::vector<Index>& rows, bool excuse_disagreement) const {
  if (rows.empty()) return {};
  const TrainingSet set = context().set;
  const Matrix queries = set.x.select(rows);
  const auto y = [&](Index row) { return samples_.y.row(row)[output_]; };
  const auto [low, high] = central_range(values_of(samples_, plan_.rows(), output_));

  // A value that is repeated exactly is a code, and no witness, unless most values are.
  const Targets all(samples_, {output_}, true);
  const RowFilter apart = plan_.withholding(rows);
  std::vector<std::vector<Index>> witnesses(rows.size());
  const auto keep = [&, few_values = low == high](Index i, Neighborhood& found) {
    found.sort();
    for (Index n = 0; n < std::min(found.size(), kWitnesses); ++n) {
      if (few_values || y(found.rows[n]) != y(rows[i])) witnesses[i].push_back(found.rows[n]);
    }
  };
  weigh_queries(job_, Context(samples_, view_, all).euclidean(), {kWitnesses, Kernel::kUniform, {}},
                queries, apart, [&] { return keep; });

  std::vector<Verdict> verdicts(rows.size());
  const auto record = [&](Index i, Index /*fit*/, const Query& query) {
    Table step(1, set.inputs());
    const double local = query.estimates.predictions(0, 0);
    const double global = global_prediction(rows[i], step);
    const double local_error = trusted_.difference(y(rows[i]), local);
    const double global_error = trusted_.difference(y(rows[i]), global);
    // The witnesses' errors under this row's own local model.
    std::vector<double> errors;
    std::vector<double> sizes;
    for (const Index other : witnesses[i]) {
      set.x_scaling.offset(set.x.row(other), query.x, step.data());
      errors.push_back(trusted_.difference(y(other), local) -
                       dot(query.estimates.slopes.data(), step.data(), set.inputs()));
      sizes.push_back(std::abs(errors.back()));
    }
    double scale = std::max(scale_, fill_deviation(rows[i], query.estimates.slopes.row()));
    if (excuse_disagreement) {
      scale = std::max(
          {scale, normal_scale(sizes, 0.5), borne_out(local_error, errors),
           kShareOfDisagreement * std::abs(local_error - global_error),
           kShareOfLevel * std::abs(trusted_.difference(local, trusted_.scaling.origin()(0, 0)))});
    }
    const bool local_is_better = std::abs(local_error) < std::abs(global_error);
    verdicts[i] = {rows[i], local_is_better ? local : global,
                   std::abs(local_is_better ? local_error : global_error) / scale};
  };
  solve_queries(job_, context().euclidean(), {{kUsualLocality, {{local_count_}, 1, true}}}, queries,
                apart, [&] { return record; });
  return verdicts;
}

std::vector<Verdict> Judge::judge_strangers(const std::vector<Index>& rows) const {
  return judge(rows, false);
}

std::vector<Verdict> Judge::find_surprises(double least) const {
  std::vector<std::pair<double, Index>> by_prediction;
  Table workspace;
  for (const Index row : plan_.rows()) {
    by_prediction.emplace_back(global_prediction(row, workspace), row);
    checkpoint();
  }
  std::sort(by_prediction.begin(), by_prediction.end());
  const auto y = [&](Index place) { return samples_.y.row(by_prediction[place].second)[output_]; };
  const auto error_at = [&](Index place) {
    return trusted_.difference(y(place), by_prediction[place].first);
  };

  // Where few inputs matter, a tail or a rare regime is spread thin among a row's neighbours. Rows
  // with similar predictions then show that the global model is often this far off.
  std::vector<std::pair<double, Index>> doubted;
  std::vector<double> others;
  for (Index place = 0; place < size_of(by_prediction); ++place) {
    const Index row = by_prediction[place].second;
    const double size = std::abs(error_at(place));
    if (size <= least * scale_ || samples_.believed[row] != 0) continue;
    others.clear();
    const Index first = std::max<Index>(
        std::min(place - kWitnesses, size_of(by_prediction) - 2 * kWitnesses - 1), 0);
    for (Index other = first; other <= first + 2 * kWitnesses && other < size_of(by_prediction);
         ++other) {
      if (y(other) != y(place) && plan_.informs(by_prediction[other].second, row))
        others.push_back(error_at(place) < 0 ? -error_at(other) : error_at(other));
    }
    const auto bears_out = [&](double other) { return size < kLikeError * other; };
    if (std::count_if(others.begin(), others.end(), bears_out) < kFewestAtLevel)
      doubted.emplace_back(-size, row);
  }
  std::sort(doubted.begin(), doubted.end());

  std::vector<Verdict> surprises;
  for (Index next = 0, gross = 1; next < size_of(doubted) && gross > 0;) {
    std::vector<Index> rows;
    for (const Index end = std::min(2 * next + kLookedAtTogether, size_of(doubted)); next < end;
         ++next)
      rows.push_back(doubted[next].second);
    gross = 0;
    for (const Verdict& verdict : judge(rows, true)) {
      if (verdict.surprise > least) surprises.push_back(verdict);
      if (verdict.surprise > kGrossError) ++gross;
    }
  }
  return surprises;
}

std::unique_ptr<Judge> screen_references(Job& job, const Samples& samples,
                                         const std::vector<View>& views, const Holdout& plan,
                                         const ColumnModel& columns, Index output,
                                         std::vector<Verdict>& gross) {
  std::vector<Index> doubtful = first_doubts(job, samples, views.front(), plan, columns, output);
  std::vector<Index> earlier_gross;
  std::unique_ptr<Judge> judge;
  for (const View& view : views) {
    auto other = std::make_unique<Judge>(job, samples, view, plan, columns, output, doubtful);
    if (!judge || other->scale() < judge->scale()) judge = std::move(other);
  }
  for (int round = 1;; ++round) {
    gross = judge->find_surprises(kDoubtfulError);
    std::vector<Index> now_gross = rows_of_verdicts(gross, kGrossError);
    std::vector<Index> now_doubtful = rows_of_verdicts(gross, kDoubtfulError);
    if (round == kMostRounds || now_doubtful == doubtful ||
        (round > 1 && now_gross == earlier_gross)) {
      gross.erase(std::remove_if(gross.begin(), gross.end(),
                                 [](const Verdict& v) { return v.surprise <= kGrossError; }),
                  gross.end());
      return judge;
    }
    doubtful = std::move(now_doubtful);
    earlier_gross = std::move(now_gross);
    judge = std::make_unique<Judge>(job, samples, judge->view(), plan, columns, output, doubtful);
  }
}

}  // namespace localdr
