#pragma once

#include "online/learner/context.hpp"
#include "online/learner/moments.hpp"
#include "online/learner/scales.hpp"
#include "online/scratch.hpp"

namespace localdr::online {

/// What a field may predict with. It mixes them, for each output, by their errors on samples that
/// they had not yet learned.
enum Candidate {
  kOneComponent,   // PLS with one component, the better guess from few or noisy samples
  kAllComponents,  // least squares
  kCoarse,         // whatever the coarser levels predict
  kCandidates
};
/// The candidates before kCoarse, which have slopes of their own.
constexpr int kLinearCandidates = kCoarse;

/// A receptive field: the moments of the samples near a point, and linear models fitted to them.
/// The models change only when the field is solved.
struct Field {
  Field(Index inputs, Index outputs);

  Index inputs() const { return moments.xx.rows(); }
  Index outputs() const { return moments.yx.rows(); }

  /// Starts again from one sample, with the slopes and error variance of the coarser levels.
  void restart(const ConstRow& x, const ConstRow& y, double weight, const Table& prior,
               const ConstRow& prior_variance, const Scales& scales);
  /// Scores the candidates on sample `number` of the stream, and adds it to the moments.
  void learn(const ConstRow& x, const ConstRow& y, const ConstRow& coarse, double weight,
             Index number);
  void discount(double factor);
  /// Sets `shares` from the candidates' errors. kCoarse gets none without a `coarser` field.
  void mix(const Field* coarser, const ContextState& context);
  /// Sets `variance` from those errors and from that of the nearest coarser field, if any.
  void assess(const Field* coarser);

  /// `dx` is x less `anchor_x`.
  void predict(const Scratch& dx, const ConstRow& coarse, Scratch& out) const;
  /// Writes `dx` times the whitening, and returns its squared norm.
  double squared_mahalanobis(const Scratch& dx, Scratch& whitened) const;
  /// out += factor · the slopes of `count` outputs from `first` on, with `coarse` held fixed.
  void add_slopes(double factor, Index first, Index count, simd::Rows out) const;

  /// From 0, if the coarser levels do better on every output, to 1.
  double independence() const { return 1 - shares.row(kCoarse).minCoeff(); }
  /// The weight times the standardised error that the coarser levels would add without it.
  double usefulness(const ConstRow& inverse_output_scale) const;

  void archive(Archive& archive);

  Moments moments;
  /// The weight added since the last solve.
  double unsolved = 0;
  /// The weight earned toward starting finer fields.
  double credit = 0;
  /// Its context's clock when the moments were last discounted.
  double stamp = 0;
  /// Its context's path when it was started. If a file does not say, it is as old as can be.
  double birth = -kLargestWeight;
  /// The number of the last sample that it learned.
  Index last_taught = 0;

  /// Each candidate's decayed sum of squared errors, and the weight in those sums.
  Table errors;
  double evidence = 0;
  /// The part of that weight which came from samples that directly followed another in this field.
  double consecutive = 0;

  /// The means at the last solve, which both linear models pass through.
  Table anchor_x;
  Table anchor_y;
  /// A row for each output of kOneComponent, then of kAllComponents.
  Table slopes;
  /// Upper triangular; dxᵀ times it has unit covariance.
  Table whitening;
  /// One row a candidate; each column sums to 1.
  Table shares;
  /// The variance of the error that the mix is expected to make.
  Table variance;
};

}  // namespace localdr::online
