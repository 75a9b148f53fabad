#include "curves/reciprocal/reciprocal_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace localdr::curves {
namespace {

// An index goes at most half way to its new value, or the curves can lock into a wrong fold.
constexpr double kLongestStep = 0.5;
// A row that turns back is hopping between two stretches of its curve. Its step shrinks each time
// (Kesten's rule), so that it comes to rest between them.
constexpr double kShrink = 0.5;
// Noise-free blocks agree exactly, and must still be able to stop.
constexpr double kLeastDisagreement = 0.01;

// The inner relation is an ordinary regression, so a df costs little more than in plain
// cross-validation. Kim and Gu's 1.4 prevents its occasional gross overfit.
constexpr double kInnerDfCost = 1.4;

// One block's state between rounds.
class Side {
 public:
  Side(const CurveBlock& block, Vector index)
      : cloud_(block.cloud),
        smoothness_(block.smoothness),
        index_(standardized(std::move(index), cloud_.weights)),
        steps_(Vector::Constant(index_.size(), kLongestStep)),
        pulls_(Vector::Zero(index_.size())) {
    // Points on a line have one possible curve, even where the other block would fold it.
    if (!is_straight(cloud_)) return;
    own_line_ = scores(cloud_, principal_axes(cloud_, 1).directions.data());
    smoothness_.df = kStraightDf;
  }

  const BlockFit& fit() const { return fit_; }
  void freeze_df() { smoothness_.df = smoothness_.df.value_or(fit_.df); }

  /// Returns how far the index moved, in standard deviations.
  double follow(const Side& other, Job& job) {
    if (own_line_.size() > 0 && correlation(own_line_, other.index_, cloud_.weights) < 0) {
      own_line_ = -own_line_;
    }
    const Vector& guide = own_line_.size() > 0 ? own_line_ : other.index_;
    const Smooth fitted = smooth(cloud_, guide, smoothness_, job, fit_.df);
    fit_.df = fitted.df;
    fit_.line = fitted.trace();
    fit_.arcs = fit_.line.sliding_arcs(cloud_.points, job);
    return move_towards(standardized(fit_.arcs, cloud_.weights));
  }

 private:
  double move_towards(Vector target) {
    for (Index i = 0; i < index_.size(); ++i) {
      const double pull = target[i] - index_[i];
      if (pull * pulls_[i] < 0) steps_[i] *= kShrink;
      pulls_[i] = pull;
      target[i] = index_[i] + steps_[i] * pull;
    }
    const Vector before = std::exchange(index_, standardized(std::move(target), cloud_.weights));
    return std::sqrt(mean((index_ - before).cwiseAbs2(), cloud_.weights));
  }

  const Cloud& cloud_;
  Smoothness smoothness_;
  Vector index_;
  Vector steps_;
  Vector pulls_;
  Vector own_line_;  // the scores of a block that is straight, and otherwise empty
  BlockFit fit_;
};

}  // namespace

ReciprocalFit reciprocate(CurveBlock x, CurveBlock y, IndexPair start, Stopping stopping,
                          Job& job) {
  Side x_side(x, std::move(start.x));
  Side y_side(y, std::move(start.y));
  ReciprocalFit best;
  for (Index round = 1; round <= stopping.max_rounds && !best.converged; ++round) {
    const double x_move = x_side.follow(y_side, job);
    const double y_move = y_side.follow(x_side, job);
    if (round == kRoundsToChooseDf) {
      x_side.freeze_df();
      y_side.freeze_df();
    }
    const double agreement = correlation(x_side.fit().arcs, y_side.fit().arcs, x.cloud.weights);
    const double disagreement =
        std::max(std::sqrt(2 - 2 * std::abs(agreement)), kLeastDisagreement);
    const bool converged = std::max(x_move, y_move) <= stopping.tolerance * disagreement;
    if (converged || round == 1 || agreement > best.correlation) {
      best = {x_side.fit(), y_side.fit(), agreement, round, converged};
    }
    best.rounds = round;
  }
  return best;
}

Spline fit_inner_relation(const Cloud& y, const Vector& x_arcs, Job& job) {
  Smoothness smoothness{std::nullopt, kInnerDfCost / static_cast<double>(y.rows())};
  // So few rows leave nothing to cross-validate, and the curves pass through them.
  if (y.rows() <= kMostInterpolatedRows) smoothness.df = static_cast<double>(y.rows());
  return smooth(y, x_arcs, smoothness, job).spline;
}

}  // namespace localdr::curves
