#pragma once

#include <optional>

#include "online/blend.hpp"

namespace localdr::online {

/// Holds back an output whose error is large even beside the outputs' spread, until such readings
/// have kept coming, in one place or often. A run of them is left to the `ChangeWatch`.
class GlitchFilter {
 public:
  explicit GlitchFilter(Index outputs) : last_wild_(1, outputs) {}

  /// Call it with each sample, and the current context's estimate of it.
  bool is_glitch(Model& model, const Blend& blend, const Estimate& estimate, const ConstRow& y,
                 Index number, double weight);
  void clear();

  Record record() const;
  void restore(const Record& record);

 private:
  bool recurs_here(Model& model, const Blend& blend, std::optional<double> wild_size, Index number,
                   double weight) const;

  /// The largest error that is not wild, in the output's standard deviations.
  double tolerance_ = kWildScales;
  /// The wild readings in excess of kGlitchRate.
  double tally_ = 0;
  /// The share of samples that are wild when the one before was not.
  double onset_rate_ = 0;
  bool was_wild_ = false;
  /// Whether the last wild sample repeated a reading exactly, and each output's last wild reading.
  bool was_code_ = false;
  Table last_wild_;
};

}  // namespace localdr::online
