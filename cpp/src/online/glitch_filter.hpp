#pragma once

#include <vector>

#include "online/blend.hpp"

namespace localdr::online {

/// Holds back an output whose error is large even beside the outputs' spread, unless such errors
/// keep coming in that place. How often they come says nothing. A run of them is left to the
/// `ChangeWatch`.
class GlitchFilter {
 public:
  enum class Verdict {
    kAccept,
    kWild,   // held back, but like the samples before it, so a new context may begin with it
    kSpike,  // far wilder than those too
  };

  GlitchFilter(Index inputs, Index outputs)
      : usual_error_(1, outputs),
        last_y_(1, outputs),
        last_wild_(1, outputs),
        heading_(1, inputs),
        bands_((inputs + 1) * kBands) {}

  /// Call it with each sample, and the current context's estimate of it.
  Verdict judge(Model& model, const Blend& blend, const Estimate& estimate, const ConstRow& y,
                Index number, double weight);
  void clear();

  Record record() const;
  void restore(const Record& record);

 private:
  bool is_glitch(Model& model, const Blend& blend, const Estimate& estimate, const ConstRow& y,
                 Index number, double weight);
  template <class Visit>
  void visit_places(Model& model, const Blend& blend, const ConstRow& z, Visit visit);

  /// The largest error that is not wild if it came smoothly, in the output's standard deviations.
  double tolerance_ = kWildScales;
  /// The size of each output's last few errors, wild or not, and at least its standard deviation.
  Table usual_error_;
  /// The last reading, leaving out wild ones that leapt, and each output's last wild reading.
  Table last_y_;
  Table last_wild_;
  bool was_wild_ = false;
  /// Whether the latest run of wild readings had no leap, and how many runs there have been.
  bool was_smooth_ = false;
  Index onsets_ = 0;
  /// The mean of the standardised inputs at which they began of late. It points toward an event.
  Table heading_;
  /// A field is small in every direction. A band is narrow in one, as the place of a contact is.
  std::vector<Recurrence> bands_;
};

}  // namespace localdr::online
