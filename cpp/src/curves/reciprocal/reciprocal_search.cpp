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

// The canonical start uses this many components of a block at most, and has this many rows for
// each, so that it does not find chance correlations.
constexpr Index kMostComponents = 32;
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
constexpr Stopping kJointStopping{4, 1e-2};

// With many rows, wiggles far finer than the scatter are significant. Curves that follow them
// zigzag and never rest. So until a fit has come to rest, a df costs what it does at 1,000 rows.
double cautious_cost(Index rows) {
  constexpr Index kMostRows = 1000;
  return cost_of_df(std::min(rows, kMostRows));
}

// Two blocks without their nuisance axes. One that has none is not copied.
class FlattenedBlocks {
 public:
  FlattenedBlocks(const Cloud& x, const Cloud& y, const Table& x_axes, const Table& y_axes)
      : x_(x), y_(y) {
    if (x_axes.rows() > 0) flat_x_ = flattened(x.points, x.weights, x_axes);
    if (y_axes.rows() > 0) flat_y_ = flattened(y.points, y.weights, y_axes);
  }
  const Cloud& x() const { return flat_x_ ? *flat_x_ : x_; }
  const Cloud& y() const { return flat_y_ ? *flat_y_ : y_; }

 private:
  const Cloud& x_;
  const Cloud& y_;
  std::optional<Cloud> flat_x_;
  std::optional<Cloud> flat_y_;
};

struct Candidate {
  ReciprocalFit fit;
  Table x_nuisance;
  Table y_nuisance;
  /// The logarithm of what each block's index leaves unexplained of the other, summed.
  double loss = 0;

  double disagreement() const { return 1 - fit.correlation * fit.correlation; }
  bool beats(const Candidate& rival) const {
    if (disagreement() < kClearAgreement * rival.disagreement())
      return loss < rival.loss + kSimilarLoss;
    if (rival.disagreement() < kClearAgreement * disagreement())
      return loss < rival.loss - kSimilarLoss;
    return loss < rival.loss - kClearGain;
  }
};

// The first canonical pair. Unlike PLS it ignores variance, so nuisance cannot draw it away.
IndexPair canonical_scores(const Cloud& x, const Cloud& y) {
  const Index count = std::clamp<Index>(x.rows() / kRowsPerComponent, 2, kMostComponents);
  return pls_scores(whitened(x, principal_axes(x, count)), whitened(y, principal_axes(y, count)));
}

// Tries three starts on a sample.
class Search {
 public:
  Search(const Cloud& x, const Cloud& y, std::optional<double> df, Job& job)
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

  Candidate best(Stopping stopping) const {
    Candidate winner = fit(pls_, false, stopping);
    for (const IndexPair* start : {&canonical_, &joint_}) {
      Candidate other = fit(*start, true, stopping);
      if (other.beats(winner)) winner = std::move(other);
    }
    return winner;
  }

 private:
  bool bends(const IndexPair& index) const {
    const auto gain = [&](const Cloud& block, const Vector& other) {
      const Cloud plain = flattened(block.points, block.weights, nuisance_axes(block, other, job_));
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

  Candidate fit(const IndexPair& start, bool flatten, Stopping stopping) const {
    Candidate candidate;
    if (flatten) {
      candidate.x_nuisance = nuisance_axes(x_, start.y, job_);
      candidate.y_nuisance = nuisance_axes(y_, start.x, job_);
    }
    const FlattenedBlocks blocks(x_, y_, candidate.x_nuisance, candidate.y_nuisance);
    candidate.fit =
        reciprocate({&blocks.x(), smoothness_}, {&blocks.y(), smoothness_}, start, stopping, job_);
    candidate.loss =
        loss(x_, candidate.fit.y.arcs, smoothness_) + loss(y_, candidate.fit.x.arcs, smoothness_);
    return candidate;
  }

  double loss(const Cloud& block, const Vector& index, const Smoothness& smoothness) const {
    if (block.variance == 0) return 0;
    constexpr double kFloor = 1e-6;  // a smaller share is the polylines' own corners
    const Smooth fitted = smooth(block, index, smoothness, job_);
    return std::log(fitted.error / block.variance + kFloor) -
           2 * std::log(std::max(1 - smoothness.cost * fitted.df, kFloor));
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
  return reciprocate({&x, kStraightLine}, {&y, kStraightLine}, pls_scores(x, y), kOneRound, job);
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

// Starts on a sample, and goes on to all rows from the best fit there.
ReciprocalFit fit_from_best_start(const Cloud& x, const Cloud& y, std::optional<double> df,
                                  Stopping stopping, Job& job) {
  const Selection rows = thin(x.weights, kSampleRows);
  const Cloud x_sample = subset(x, rows);
  const Cloud y_sample = subset(y, rows);
  const Search search(x_sample, y_sample, df, job);
  if (!df && !search.finds_bend()) {
    const bool is_bent = x.rows() <= kFewRows && gentle_bend_predicts_better(x, y, stopping, job);
    return find_reciprocal_curves(x, y, is_bent ? kGentleDf : kStraightDf, stopping, job);
  }
  Candidate draft = search.best({std::min(kDraftRounds, stopping.max_rounds), stopping.tolerance});
  const bool is_finished = draft.fit.converged || stopping.max_rounds <= kDraftRounds;
  if (is_finished && x_sample.rows() == x.rows()) return std::move(draft.fit);

  const FlattenedBlocks all(x, y, draft.x_nuisance, draft.y_nuisance);
  const double cost = draft.fit.converged ? cost_of_df(x.rows()) : cautious_cost(x.rows());
  const auto block = [&](const Cloud& cloud, const BlockFit& fit) {
    Smoothness smoothness{df, cost};
    if (!df) smoothness.most_df = grown_df(fit.df, x_sample.rows(), x.rows());
    return Block{&cloud, smoothness};
  };
  IndexPair start{draft.fit.x.line.shifted(x_sample.offset).sliding_arcs(x.points, job),
                  draft.fit.y.line.shifted(y_sample.offset).sliding_arcs(y.points, job)};
  return reciprocate(block(all.x(), draft.fit.x), block(all.y(), draft.fit.y), std::move(start),
                     stopping, job);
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
