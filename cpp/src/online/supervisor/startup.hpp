#pragma once

#include "localdr/online_lwpls.hpp"
#include "online/learner/model.hpp"

namespace localdr::online {

/// The first samples, which come before there is any scale to judge them by.
constexpr Index kUnjudged = 8;
/// They are judged at this one: late enough to tell, and early enough to lose little.
constexpr Index kStartupSamples = 64;
/// An input is wild beyond this many standard deviations.
constexpr double kGlitchDeviations = 10;

/// Finds a glitch among the very first samples, such as a derivative taken from an unset previous
/// value. No scale was known to judge it by when it came, and it would set the scales for good.
class Startup {
 public:
  Startup(Index inputs, Index outputs) : x_bounds_(2, inputs), readings_(outputs, kReadings) {}

  /// Call it with each sample but the first, and its number in the stream. True if the samples
  /// that followed the first few have spanned only a sliver of some column's scale. The model must
  /// then start again from this sample, and that start is judged in turn.
  bool was_false(const SampleView& x, const SampleView& y, Index number, const Model& model);
  /// Whether the start was found sound at the last sample, and whether before that.
  bool has_just_passed() const { return count_ == kStartupSamples; }
  bool is_over() const { return count_ > kStartupSamples; }

  void archive(Archive& archive);

 private:
  static constexpr Index kReadings = kStartupSamples - kUnjudged;

  double usual_span(Index output);

  /// The samples since the start, until it is over.
  Index count_ = 1;
  /// The least inputs, then the greatest.
  Table x_bounds_;
  /// A row for each output.
  Table readings_;
};

}  // namespace localdr::online
