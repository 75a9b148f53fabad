#include "curves/reciprocal/reciprocal_search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "curves/geometry/tour.hpp"
#include "curves/principal/principal_search.hpp"
#include "curves/reciprocal/cross_validation.hpp"
#include "curves/reciprocal/nuisance.hpp"
#include "curves/rows/replicates.hpp"

namespace localdr::curves {
namespace {

// The canonical start has this many rows for each component, or it would find chance correlations.
constexpr Index kRowsPerComponent = 10;
// Losses closer than this are a tie.
constexpr double kClearGain = 0.02;
// Wide, unrelated scatter can dominate the loss. So where two losses are within kSimilarLoss, about
// a tenth of the unexplained variance, a fit also wins if its 1 − r² is at most kClearAgreement
// times its rival's.
constexpr double kSimilarLoss = 0.1;
constexpr double kClearAgreement = 0.5;
// A bend must lower the loss by this many times the cost of one df. Chance seldom gives two.
constexpr double kEvidenceOfBend = 4;
// Two blocks that trace the same arc look linear to each other. A curve through both then leaves
// less than this share of a line's error; one that wanders in a blob leaves more.
constexpr double kClearCurve = 0.25;
// With up to kFewRows, only a strong bend gives that evidence. Cross-validation then tries a gentle
// one, and keeps it if it leaves less than kClearlyBetter times the error of straight lines.
constexpr Index kFewRows = 100;
constexpr double kGentleDf = 4;
constexpr double kClearlyBetter = 0.95;
// The curve through both blocks is only a start, so it need not come to rest.
constexpr Stopping kJointStopping{4, kStartTolerance};

// With many rows, wiggles far finer than the scatter are significant. Curves that follow them
// zigzag and never rest. So unless a draft comes to rest, a df costs what it does at 1,000 rows.
double cautious_cost(Index rows) {
  constexpr Index kMostRows = 1000;
  return cost_of_df(std::min(rows, kMostRows));
}

// A curve through the result is flat along these axes.
Cloud without(const Table& axes, const Cloud& block) {
  return axes.rows() > 0 ? flattened(block.points, block.weights, axes) : block;
}

struct Draft {
  ReciprocalFit fit;
  Table x_nuisance;
  Table y_nuisance;
  /// The logarithm of what each block's index leaves unexplained of the other, summed.
  double loss = 0;

  double disagreement() const { return 1 - fit.correlation * fit.correlation; }
  bool beats(const Draft& rival) const {
    if (disagreement() < kClearAgreement * rival.disagreement())
      return loss < rival.loss + kSimilarLoss;
    if (rival.disagreement() < kClearAgreement * disagreement())
      return loss < rival.loss - kSimilarLoss;
    return loss < rival.loss - kClearGain;
  }
};

// The first canonical pair. Unlike PLS it ignores variance, so nuisance cannot draw it away.
IndexPair canonical_scores(const Cloud& x, const Cloud& y) {
  const Index count = std::clamp<Index>(x.rows() / kRowsPerComponent, 2, kMostSignalAxes);
  return pls_scores(whitened(x, principal_axes(x, count)), whitened(y, principal_axes(y, count)));
}

// Tries three starts on a sample.
class StartSearch {
 public:
  StartSearch(const Cloud& x, const Cloud& y, std::optional<double> df, Job& job)
      : x_(x),
        y_(y),
        smoothness_{df, cautious_cost(x.rows())},
        job_(job),
        pls_(pls_scores(x, y)),
        canonical_(canonical_scores(x, y)) {
    // A principal curve of both blocks follows them even if both wind.
    const Cloud both = joined(x, y);
    PrincipalSearch search;
    search.stopping = kJointStopping;
    search.df = df;
    const PrincipalFit joint = find_principal_curve(both, sample_means(both, job), search, job);
    joint_ = {joint.projection.arcs, joint.projection.arcs};
    const double line_error = both.variance - principal_axes(both, 1).variances[0];
    const double left = 1 - smoothness_.cost * joint.df;
    joint_is_curved_ = left > 0 && joint.error < kClearCurve * line_error * left * left;
  }

  /// Judged before any round, since an index that has adapted to a chance bend confirms it.
  bool finds_bend() const { return joint_is_curved_ || bends(pls_) || bends(canonical_); }

  Draft best(Stopping stopping) const {
    Draft winner = fit(pls_, false, stopping);
    for (const IndexPair* start : {&canonical_, &joint_}) {
      Draft other = fit(*start, true, stopping);
      if (other.beats(winner)) winner = std::move(other);
    }
    return winner;
  }

 private:
  bool bends(const IndexPair& index) const {
    const auto gain = [&](const Cloud& block, const Vector& other) {
      const Cloud plain = without(nuisance_axes(block, other, job_), block);
      // The noise of many columns dilutes a bend, which the leading components still show.
      const Cloud leading = coordinates(plain, signal_axes(plain));
      return std::max(gain_from_bending(plain, other), gain_from_bending(leading, other));
    };
    return std::max(gain(x_, index.y), gain(y_, index.x)) > kEvidenceOfBend * 2 * smoothness_.cost;
  }

  double gain_from_bending(const Cloud& block, const Vector& index) const {
    Smoothness straight = smoothness_;
    straight.df = kStraightDf;
    return loss(block, index, straight) - loss(block, index, smoothness_);
  }

  Draft fit(const IndexPair& start, bool flatten, Stopping stopping) const {
    Draft draft;
    if (flatten) {
      draft.x_nuisance = nuisance_axes(x_, start.y, job_);
      draft.y_nuisance = nuisance_axes(y_, start.x, job_);
    }
    draft.fit = reciprocate({without(draft.x_nuisance, x_), smoothness_},
                            {without(draft.y_nuisance, y_), smoothness_}, start, stopping, job_);
    draft.loss = loss(x_, draft.fit.y.arcs, smoothness_) + loss(y_, draft.fit.x.arcs, smoothness_);
    return draft;
  }

  double loss(const Cloud& block, const Vector& index, const Smoothness& smoothness) const {
    if (block.variance == 0) return 0;
    const Smooth fitted = smooth(block, index, smoothness, job_);
    return std::log(fitted.error / block.variance + kNegligibleError) -
           2 * std::log(std::max(1 - smoothness.cost * fitted.df, kNegligibleError));
  }

  const Cloud& x_;
  const Cloud& y_;
  Smoothness smoothness_;
  Job& job_;
  IndexPair pls_;
  IndexPair canonical_;
  IndexPair joint_;
  bool joint_is_curved_ = false;
};

// In the first PLS pair each line is the regression on the other score already, so one round does.
ReciprocalFit straight_lines(const Cloud& x, const Cloud& y, Job& job) {
  return reciprocate({x, kStraightLine}, {y, kStraightLine}, pls_scores(x, y), kOneRound, job);
}

ReciprocalFit through_every_point(const Cloud& x, const Cloud& y, Job& job) {
  const std::vector<Index> order = short_tour(joined(x, y).points, false);
  const auto visit = [&](const Cloud& block) {
    const Polyline line = connect(block.points, order, false);
    return BlockFit{line, line.sliding_arcs(block.points, job), static_cast<double>(x.rows())};
  };
  ReciprocalFit fit{visit(x), visit(y)};
  fit.rounds = 1;
  fit.converged = true;
  fit.correlation = correlation(fit.x.arcs, fit.y.arcs, x.weights);
  return fit;
}

bool gentle_bend_predicts_better(const Cloud& x, const Cloud& y, Stopping stopping, Job& job) {
  const std::optional<HeldOut> straight = cross_validate(x, y, kStraightDf, stopping, job);
  const std::optional<HeldOut> bent = cross_validate(x, y, kGentleDf, stopping, job);
  return straight && bent && bent->y_error < kClearlyBetter * straight->y_error;
}

// Goes on from a draft, on its own rows or on more. `start` holds their arc lengths on its curves.
ReciprocalFit resume(const Draft& draft, const Cloud& x, const Cloud& y, IndexPair start,
                     Smoothness smoothness, Stopping stopping, Job& job) {
  const auto grown = [&](const BlockFit& fit) {
    if (!smoothness.df) smoothness.most_df = grown_df(fit.df, fit.arcs.size(), x.rows());
    return smoothness;
  };
  return reciprocate({without(draft.x_nuisance, x), grown(draft.fit.x)},
                     {without(draft.y_nuisance, y), grown(draft.fit.y)}, std::move(start), stopping,
                     job);
}

// Starts on a sample, and goes on to all rows from the best fit there.
ReciprocalFit fit_from_best_start(const Cloud& x, const Cloud& y, std::optional<double> df,
                                  Stopping stopping, Job& job) {
  const Cloud x_sample = thinned(x);
  const Cloud y_sample = thinned(y);
  const StartSearch search(x_sample, y_sample, df, job);
  if (!df && !search.finds_bend()) {
    const bool is_bent = x.rows() <= kFewRows && gentle_bend_predicts_better(x, y, stopping, job);
    return find_reciprocal_curves(x, y, is_bent ? kGentleDf : kStraightDf, stopping, job);
  }
  const Index few_rounds = std::min(kDraftRounds, stopping.max_rounds);
  Draft draft = search.best({few_rounds, stopping.tolerance});
  ReciprocalFit& fit = draft.fit;
  const bool is_finished = fit.converged || few_rounds == stopping.max_rounds;
  if (is_finished && x_sample.rows() == x.rows()) return std::move(fit);

  const Smoothness smoothness{df, fit.converged ? cost_of_df(x.rows()) : cautious_cost(x.rows())};
  const auto on_all_rows = [&](Index rounds) {
    IndexPair start{fit.x.line.shifted(x_sample.offset).sliding_arcs(x.points, job),
                    fit.y.line.shifted(y_sample.offset).sliding_arcs(y.points, job)};
    return resume(draft, x, y, std::move(start), smoothness, {rounds, stopping.tolerance}, job);
  };
  // All rows get as much work as the sample would need for every round.
  const Index affordable = std::max(few_rounds, stopping.max_rounds / (x.rows() / x_sample.rows()));
  ReciprocalFit whole = on_all_rows(affordable);
  if (whole.converged || affordable == stopping.max_rounds) return whole;

  // In thick data the curves take long to find their shape. The sample finds it at a fraction of
  // the cost, and all rows then refine it.
  fit = resume(draft, x_sample, y_sample, {fit.x.arcs, fit.y.arcs}, smoothness, stopping, job);
  whole = on_all_rows(few_rounds);
  whole.rounds = fit.rounds;
  whole.converged = whole.converged || fit.converged;
  return whole;
}

// A wide block in the coordinates of the space that its rows span, where every round is cheaper.
class Narrowed {
 public:
  explicit Narrowed(const Cloud& block) : block_(block) {
    // Finding that space is cubic in the rows.
    constexpr Index kMostRows = 1000;
    if (block.cols() < 2 * block.rows() || block.rows() > kMostRows) return;
    axes_ = principal_axes(block, block.rows()).directions;
    narrow_ = coordinates(block, axes_);
  }
  const Cloud& cloud() const { return narrow_ ? *narrow_ : block_; }

  void widen(Polyline& line) const {
    if (!narrow_) return;
    Table vertices;
    multiply(line.vertices(), axes_, vertices);
    line = Polyline(vertices);
  }

 private:
  const Cloud& block_;
  Table axes_;
  std::optional<Cloud> narrow_;
};

}  // namespace

ReciprocalFit find_reciprocal_curves(const Cloud& x, const Cloud& y, std::optional<double> df,
                                     Stopping stopping, Job& job) {
  if (df == kStraightDf || x.variance == 0 || y.variance == 0) return straight_lines(x, y, job);
  if (x.rows() <= kMostInterpolatedRows) return through_every_point(x, y, job);

  const Narrowed narrow_x(x);
  const Narrowed narrow_y(y);
  ReciprocalFit fit = fit_from_best_start(narrow_x.cloud(), narrow_y.cloud(), df, stopping, job);
  narrow_x.widen(fit.x.line);
  narrow_y.widen(fit.y.line);
  return fit;
}

}  // namespace localdr::curves
