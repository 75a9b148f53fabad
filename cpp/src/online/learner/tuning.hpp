#pragma once

// The tuning constants of the learner. Distances are in the learned metric, under which
// the stream has unit total variance. A weight of 1 is one sample. model.hpp defines the words.

#include <array>
#include <cmath>

#include "online/limits.hpp"

namespace localdr::online {

// Levels

/// The levels below the root. Finer ones would fit the noise of a single pass.
constexpr int kLevels = 8;
/// The fields of one level that a sample meets. More are slower and no more accurate.
constexpr int kNeighbors = 4;
/// Two samples lie at a squared distance of 2 on average, so a few fields cover level 1.
constexpr double kFirstSquaredRadius = 1.5;
/// Squared radii shrink by this from level to level: slowly enough that each can lean on the last.
constexpr double kLevelRatio = 2.5;
/// The root of that: once the scales have grown by it, each field has the size of the next level.
constexpr double kLevelGrowth = 1.58;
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

constexpr double squared_reach(int level) { return kSquaredReach * kSquaredRadii[level]; }

// Fitting a field

/// A field skips a sample of which its share is less than this. It would gain next to nothing.
constexpr double kLeastShare = 0.1;
/// This is added to the diagonal of the standardised scatter, to keep a young field near its prior.
/// It grows with the number of slopes that the same few samples must fit.
inline double ridge(Index inputs) { return 0.04 * std::sqrt(static_cast<double>(inputs)); }
/// So is this share of the mean diagonal, which bounds the condition number of an old field.
constexpr double kRelativeRidge = 1e-3;
/// Candidates are judged on about this much weight plus half the field's, so that they outlive
/// the errors of their youth.
constexpr double kErrorMemory = 20;
/// Each independent sample adds this to the power by which the better candidate wins. The 0.5 of a
/// likelihood would overrate noise with a long tail.
constexpr double kIndependentSharpness = 0.2;
/// In pure noise, a field's own fits must beat the coarser levels by this many samples' errors.
constexpr double kHandicap = 3;
/// Solves cost most of an update, so a fixed number of them evens out its time.
constexpr int kSolvesPerSample = 2;
/// A field is not solved again until this share of its weight is new.
constexpr double kStaleShare = 0.05;
/// A field whose samples all followed one another takes this share of the logarithm of its variance
/// from the level above. Less leaves the errors of a later run outside two standard deviations.
constexpr double kVarianceShrinkage = 0.85;

// Blending

/// The weight of the coarser levels against fields of weight up to 1. It makes a level fade out.
constexpr double kCoarseWeight = 0.1;
/// A field of this weight is trusted by half.
constexpr double kHalfTrustWeight = 4;
/// The news that a stream gathers while it passes through a new field, which has then settled.
constexpr double kPassage = 10;
/// A field is trusted up to this squared Mahalanobis distance, which normal data of any dimension
/// passes less than once in a thousand times.
constexpr double guard_bound(Index inputs) { return 4 * static_cast<double>(inputs) + 8; }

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
/// The power of its own share by which each input is scaled while nothing is explained. It squares
/// the shares, which is enough for a few inputs in dozens.
constexpr double kRelevancePower = 0.5;
/// The fields that each sample adds to the next metric, and then measures in it. Few keep it quick.
constexpr Index kSurveyedPerSample = 4;
constexpr Index kMeasuredPerSample = 16;

// Scales

/// Inputs are far apart beyond this many standard deviations.
constexpr double kFarDeviations = 4;
/// Once this much weight in a row was far from the mean, all before it counts as kMatureWeight.
constexpr double kLastingAbsence = 20;
/// The least weight that tells the spread of a stream, and on which a context is worth building.
constexpr double kMatureWeight = 100;

// Contexts

/// Enough for a first context and three loads.
constexpr int kContexts = 4;

}  // namespace localdr::online
