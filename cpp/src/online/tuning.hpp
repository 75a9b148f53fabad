#pragma once

// The tuning constants of the incremental learner. Distances are in the learned metric, under which
// the stream has unit total variance. A weight of 1 is one sample. model.hpp defines the words.

#include <array>

#include "localdr/types.hpp"

namespace localdr::online {

// Limits

/// The most inputs, and the most outputs. It bounds the stack that a prediction uses.
constexpr Index kMostColumns = 256;
/// Within these, a slope times a difference of inputs cannot overflow.
constexpr double kLargestSample = 1e75;
constexpr double kSmallestScale = 1e-75;
/// Within these, no weighted sum of squared samples overflows, and no weight is lost to underflow.
constexpr double kLargestWeight = 1e30;
constexpr double kNegligibleWeight = 1e-30;
/// This exceeds any squared difference of two samples. It keeps the square of a wild error finite.
constexpr double kLargestError = 1e3 * kLargestSample * kLargestSample;
/// After this many half-lives nothing is left that matters, and more would underflow.
constexpr double kMostHalfLives = 64;

// Levels

/// The levels below the root. Finer ones would fit the noise of a single pass.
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

constexpr double squared_reach(int level) { return kSquaredReach * kSquaredRadii[level]; }

// Fitting a field

/// A field skips a sample of which its share is less than this. It would gain next to nothing.
constexpr double kLeastShare = 0.1;
/// This is added to the diagonal of the standardised scatter, to keep a young field near its prior.
constexpr double kRidge = 0.1;
/// So is this share of the mean diagonal, which bounds the condition number of an old field.
constexpr double kRelativeRidge = 1e-3;
/// Candidates are judged on about this much weight plus half the field's, so that they outlive
/// the errors of their youth.
constexpr double kErrorMemory = 20;
/// Solves cost most of an update, so a fixed number of them evens out its time.
constexpr int kSolvesPerSample = 2;
/// A field is not solved again until this share of its weight is new.
constexpr double kStaleShare = 0.05;
/// A field whose samples all followed one another takes this share of the logarithm of its variance
/// from the level above. Less leaves the errors of a later run outside two standard deviations.
constexpr double kEchoDoubt = 0.83;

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
/// The power of its own share by which each input is scaled while nothing is explained. It squares
/// the shares, which is enough for a few inputs in dozens.
constexpr double kRelevancePower = 0.5;
/// The fields that each sample adds to the next metric, and then measures in it. Few keep it quick.
constexpr Index kSurveyedPerSample = 4;
constexpr Index kMeasuredPerSample = 16;

// Rest: an input that stays in one place

/// The input dwells while it stays within this share of a level's squared radius.
constexpr double kDwellShare = 0.03;
/// Samples count in full for this long, and all the rest of a stay counts as much again.
constexpr double kPatience = 100;
/// This many of the finest levels learn in full even at rest. Two make 99% of the prediction there.
constexpr int kUndampedLevels = 2;
/// Once an input has stayed beyond 4 standard deviations for 8 samples, which noise does not do,
/// each further sample discounts the history of the scales, down to kPatience samples.
constexpr double kFarDeviations = 4;
constexpr Index kFarRun = 8;
constexpr double kFarDiscount = 0.8;
/// Once most inputs range this much wider than they did on average, the model begins afresh. A
/// scale that grows in proportion to time, as at any start, is twice its average.
constexpr double kOutgrowth = 5;

// Wild inputs

/// An input is wild beyond this many standard deviations. If the screen lets a short excursion
/// through, it weighs as if it went only this far.
constexpr double kGlitchDeviations = 10;
/// Wild inputs that keep coming more often than this are taken for a part of the signal.
constexpr double kGlitchRate = 0.01;
/// An input that has never varied has no scale to judge by, so its first moves are all skipped.
/// They are few, since a rare switch must be learned too.
constexpr double kDoubtedMoves = 8;
/// Wild inputs that roam are set apart for as long as the stream had run before, from kPatience
/// samples up to this many. It can be long because new fields learn them meanwhile.
constexpr double kMostRoaming = 1000;
/// Each departure counts as this many samples: a stream that keeps leaving is soon believed.
constexpr double kDepartureCost = 16;
/// The first samples are judged at this one: late enough to tell, and early enough to lose little.
constexpr Index kStartupSamples = 64;
/// A stream whose starts still all look false after this many samples is taken as it is.
constexpr Index kLastRestart = 5000;

// Wild outputs

/// A wild error exceeds this many of its predicted standard deviations.
constexpr double kWildDeviations = 6;
/// It also exceeds this many of the output's own, so that a sharp feature is no glitch.
constexpr double kWildScales = 4;
/// Each run of wild readings that came smoothly, as no glitch does, widens that tolerance for its
/// like by this factor.
constexpr double kToleranceGrowth = 3;
/// It narrows again over this many samples.
constexpr double kToleranceMemory = 10000;
/// Beyond this many of the output's standard deviations it is wild however unsure the model was.
constexpr double kAlwaysWildScales = 100;
/// The usual error follows by at most this factor a sample: a run moves it, and a spike hardly.
constexpr double kErrorStep = 2;
/// The log-odds at which wild samples are taken for an event that belongs to a place. An event
/// reaches them after 6 to 20 times, and glitches all but never.
constexpr double kEventLogOdds = 16;
/// A return speaks for an event if wild samples have come this many times more often there than
/// anywhere. Chance gives a ratio of about 2.
constexpr double kChanceRateRatio = 4;
/// A larger ratio counts as this, so that a few coincidences prove nothing.
constexpr double kLargestRateRatio = 100;
/// An error this many times larger than those of an event is not a part of it.
constexpr double kEventSizeRatio = 4;
/// A wild error of another sign or output costs these log-odds. They are few, since glitches fall
/// on events too.
constexpr double kMismatchCost = 0.5;
/// The bands of each input, and their width in standard deviations. The outer two take the tails.
constexpr Index kBands = 22;
constexpr double kBandWidth = 0.25;
/// The runs of wild samples over which their heading is averaged: enough to keep its bands still.
constexpr double kHeadingMemory = 100;

// Alarms

/// The weight from which errors have settled, and from which a context is worth building on.
constexpr double kMatureWeight = 1000;
/// The unusual samples that raise an alarm. With many more, an arm leaves its path meanwhile.
constexpr double kAlarmRun = 8;
/// An ordinary sample undoes this share of an unusual one, since a change need not show in each.
constexpr double kCalmingShare = 0.5;
/// An output's peak error fades over this many samples, and grows by at most this factor in one,
/// so that a stray error does not blind the watch.
constexpr double kErrorPeakMemory = 1000;
constexpr double kPeakGrowth = 1.25;
/// A run begins with an error of this many peaks, which the reversals of dry friction seldom reach.
constexpr double kSurprisingPeaks = 3;
/// It lasts until errors are within this many peaks again.
constexpr double kOrdinaryPeaks = 2;
/// An output's jump counts only if its error, in peaks, is this share of the largest. Otherwise
/// noise in one output could pass for a jump of the stream, and hide a load that others show.
constexpr double kLeadingShare = 0.33;
/// On new ground errors vary more, so a run begins only with this many peaks.
constexpr double kRoamingPeaks = 7;
/// It cannot begin there until the peaks come from this many samples.
constexpr double kRoamingWeight = 5000;
/// An error of this many predicted standard deviations contradicts a context.
constexpr double kContradictingDeviations = 4;
/// It must also exceed this share of the output's own. A real arm differs by less from run to run.
constexpr double kLeastChange = 0.5;
/// An error below this share of an output's standard deviation tells of no change.
constexpr double kNegligibleShare = 0.01;
/// The samples that a context is given to adapt after it returns.
constexpr double kGraceSamples = 32;
/// A stream is continuous if some output has of late moved by less than this share of its standard
/// deviation from sample to sample. Independent samples move by 1.4.
constexpr double kContinuousStep = 0.2;
constexpr double kStepMemory = 20;

/// Ground is familiar where a field of this level is in reach and older than this many samples. A
/// motion that never repeats does come back to coarser fields.
constexpr int kFamiliarLevel = 5;
constexpr Index kFamiliarAge = 1000;
/// The share of familiar samples from which errors are watched closely, and from which revisited
/// fields are heard. Early in a second cycle both only show how little the first one taught.
constexpr double kAlertFamiliarity = 0.3;
constexpr double kRepeatingFamiliarity = 0.6;

/// A field is revisited after this many samples without it.
constexpr Index kAbsence = 50;
/// Coarser fields than these are revisited by any motion, however new.
constexpr int kCoarsestRevisitLevel = 3;
/// The contradicted fields that raise an alarm. A sagging arm meets few more before it has left
/// them all behind.
constexpr double kAlarmRevisits = 5;
/// After such an alarm has proved false, revisits are not heard for this many samples.
constexpr double kRevisitPause = 100;

// Contexts

/// Enough for a first context, two loads, and one on trial.
constexpr int kContexts = 4;
/// The length of a trial. An arm may need half of it to get back to where its old fields lie.
constexpr double kTrialSamples = 2000;
/// The first samples of a trial, in which a new context errs too much to tell of another change.
constexpr double kSettlingSamples = 200;
/// A change is real once this many samples have contradicted the trusted context.
constexpr double kConfirmingSamples = 50;
/// An alarm was false once kAcquittingSamples have shown nothing amiss, or kOpenSamples have left
/// it open. Both are small, since the samples of a false alarm are lost.
constexpr double kAcquittingSamples = 100;
constexpr double kOpenSamples = 1000;
/// The samples in which an older context must do as well as the new one, to come back.
constexpr double kReturningLead = 24;
/// An older context has not adapted to the last samples, so it may be this much worse, in deviance
/// an output, and still count as good.
constexpr double kDevianceAllowance = 2;
/// The most samples by which an older context can fall behind, so that it can still catch up.
constexpr double kLargestDeficit = 250;

// The feed-forward command

/// The samples over which a context that starts from nothing fades in. A young model at full
/// strength commands several times the torque that an arm needs.
constexpr double kFadeInSamples = 1800;
/// A context that only corrects its parent takes this many, which keeps a short glitch out.
constexpr double kCorrectionFadeSamples = 200;
/// A seamless one takes over almost at once, which keeps an arm on its path.
constexpr double kSeamlessFadeSamples = 2;
/// A command may leave the range of the outputs seen by this share of that range.
constexpr double kRangeMargin = 0.1;
/// Readings are plausible within this many times the root mean square of the trusted outputs.
constexpr double kPlausibleSizes = 10;
/// A context follows the inputs if it leaves less than this share of the variance unexplained.
constexpr double kUnexplainedShare = 0.25;
/// A seamless context is fully urgent while this share of its samples fall on new ground. That
/// lasts well into a second cycle, which corrects what the first one learned off the path.
constexpr double kUrgentNovelty = 0.05;
/// An urgent context takes this share of its command from the mean of its last few targets, within
/// a squared distance of the last input. All of it, or a longer mean, makes a loop oscillate.
constexpr double kLean = 0.7;
constexpr double kLeanMemory = 3;
constexpr double kLeanSquaredReach = 1;
/// Where a young context has no idea, it commands this share of that mean. More overshoots.
constexpr double kBlindLean = 0.6;
/// A context is young for this many samples, and less and less so for as many again. An older one
/// may have been put to work without learning, and its last targets may be long past.
constexpr double kYouthSamples = 2500;
/// The fields of an urgent context get this much more ridge for each unit of weight, or they would
/// explain the change by the tracking error that it causes.
constexpr double kUrgentRidge = 0.03;

}  // namespace localdr::online
