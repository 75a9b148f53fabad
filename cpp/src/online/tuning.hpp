#pragma once

// The tuning constants of the incremental learner. Distances are in the learned metric, under which
// the stream has unit total variance. A weight of 1 is one sample.

#include <array>

#include "localdr/types.hpp"

namespace localdr::online {

/// Switches for bench/online_cpp/ablation.cpp. The library always runs with all parts.
struct Parts {
  bool guard = true;
  bool coarse_prior = true;
  bool one_component = true;
  bool deferral = true;
  bool learned_metric = true;
  bool earned_growth = true;
  bool reuse = true;
  bool dwell = true;
  bool scale_restart = true;
  bool glitch_guard = true;
};

// Limits

/// Of inputs and of outputs. It bounds the stack that a prediction uses.
constexpr Index kMostColumns = 256;
/// Within these, a slope times a difference of inputs cannot overflow.
constexpr double kLargestSample = 1e75;
constexpr double kSmallestScale = 1e-75;
/// Above any squared difference of two samples. It keeps the square of a wild error finite.
constexpr double kLargestError = 1e3 * kLargestSample * kLargestSample;

// Levels

/// Below the root, which is level 0. Finer levels than these fit the noise of a single pass.
constexpr int kLevels = 8;
/// The fields of one level that a sample meets. More are slower and no more accurate.
constexpr int kNeighbors = 4;
/// Two samples lie at a squared distance of 2 on average, so a few fields cover level 1.
constexpr double kFirstSquaredRadius = 1.5;
/// Squared radii shrink by this from level to level: slowly enough that each can lean on the last.
constexpr double kLevelRatio = 2.5;
/// A field acts out to twice its radius, so that neighbours overlap.
constexpr double kSquaredReach = 4;

template <class T>
using PerLevel = std::array<T, kLevels + 1>;

/// The root is given the radius of level 1.
constexpr PerLevel<double> kSquaredRadii = [] {
  PerLevel<double> radii{kFirstSquaredRadius, kFirstSquaredRadius};
  for (int level = 2; level <= kLevels; ++level) radii[level] = radii[level - 1] / kLevelRatio;
  return radii;
}();

// Fitting a field

/// A field skips a sample of which its share is less than this. It would gain next to nothing.
constexpr double kLeastShare = 0.1;
/// Added to the diagonal of the standardised scatter. The first keeps a young field near its prior,
/// and the second, a share of the mean diagonal, bounds the condition number of an old one.
constexpr double kRidge = 0.1;
constexpr double kRelativeRidge = 1e-3;
/// Candidates are judged on about this much weight plus half the field's, so that they outlive
/// the errors of their youth.
constexpr double kErrorMemory = 20;
/// Solves cost most of an update, so this number evens out its time.
constexpr int kSolvesPerSample = 2;
/// A field is not solved again until this share of its weight is new.
constexpr double kStaleShare = 0.05;

// Blending

/// The weight of the coarser levels against fields of weight up to 1. It makes a level fade out.
constexpr double kCoarseWeight = 0.1;
/// A field of this weight is trusted by half.
constexpr double kHalfTrustWeight = 4;
/// A field is trusted up to a squared Mahalanobis distance of 4 p + 8, which normal data of any
/// dimension passes less than once in a thousand times.
constexpr double kGuardPerInput = 4;
constexpr double kGuardMargin = 8;

// Growth

/// The weight that a field must earn for each finer field that it starts.
constexpr double kSpawnCost = 4;
/// A full model replaces at most one field in this many samples, and spares the newest share of
/// its fields. Together they give a newcomer time to prove its worth.
constexpr Index kReuseInterval = 3;
constexpr double kSparedShare = 0.125;

// The metric

/// The share of the metric that treats all inputs alike: a floor, plus this many samples' worth
/// while there is little evidence.
constexpr double kMetricFloor = 1e-4;
constexpr double kMetricPriorSamples = 200;
/// The largest squared slope that counts in full, in standard deviations an output. Steeper ones
/// are mostly left from a time when the inputs had hardly moved.
constexpr double kSteepestSlope = 100;
/// The fields that each sample adds to the next metric, and then measures in it.
constexpr Index kSurveyedPerSample = 4;
constexpr Index kMeasuredPerSample = 16;

// Rest

/// The input dwells while it stays within this share of a level's squared radius.
constexpr double kDwellShare = 0.03;
/// Samples count in full for this long, and all the rest of a stay counts as much again.
constexpr double kPatience = 100;
/// The finest levels at a sample always learn it in full. Two leave 1% to the coarser ones.
constexpr int kAlertLevels = 2;
/// Once an input has stayed beyond 4 standard deviations for 8 samples, which noise does not do,
/// each further sample discounts the history of the scales, down to kPatience samples.
constexpr double kFarDeviations = 4;
constexpr Index kFarRun = 8;
constexpr double kFarDiscount = 0.8;

// Glitches

/// An input is wild beyond this many standard deviations. If the screen lets a short excursion
/// through, it weighs as if it went only this far.
constexpr double kGlitchDeviations = 10;
/// The same for an output. It is wide because a rare peak may be what there is to learn: its flanks
/// then widen the scale enough to let its top in.
constexpr double kOutputGlitchDeviations = 100;
/// Wild readings that keep coming more often than this are taken for a part of the signal.
constexpr double kGlitchRate = 0.01;
/// An output's wild readings are skipped until they are this many ahead of that rate. It outlasts
/// a short dropout, and costs a real change little.
constexpr double kDoubtedOutputs = 32;
/// A column that has never varied has no scale to judge by, so its first moves are all skipped.
/// They are few, since a rare switch must be learned too.
constexpr double kDoubtedMoves = 8;
/// Wild inputs that roam are set apart for as long as the stream had run before, from kPatience
/// samples up to this many. It can be long because new fields learn them meanwhile.
constexpr double kMostRoaming = 1000;
/// Each departure counts as this many samples: a stream that keeps leaving is soon believed.
constexpr double kDepartureCost = 16;
/// The first samples are judged at this one: late enough to tell, and early enough to lose little.
constexpr Index kStartupSamples = 64;

}  // namespace localdr::online
