#pragma once

#include <array>

#include "online/learner/blend.hpp"
#include "support/chance.hpp"

namespace localdr::online {

/// An error must exceed this share of its output's standard deviation to tell of a change. A real
/// arm differs by less from run to run.
constexpr double kLeastChange = 0.5;

/// How far a reading is from an estimate, as a multiple of the error that contradicts it.
double contradiction(const ContextState& context, const Estimate& estimate, const ConstRow& y);

/// Whether the fields that predict at a point go back to an earlier visit. On new ground a
/// continuous stream may do anything, however sure the last few samples have made the model.
bool is_known_ground(const Model& model, const Blend& blend);

/// The test for a lasting change: whether more of the latest witnesses speak against the
/// current context than chance allows. A witness is a sample that completes a unit of news.
class ChangeTest {
 public:
  explicit ChangeTest(Index outputs) : errors_(kWitnesses, outputs) {}

  void clear();
  /// Hears a witness that contradicts the current context's `estimate` by `size`. Returns the
  /// context to go on with: the current one, an older one that does far better, or kNoContext if a
  /// new one is needed.
  int hear(const Model& model, Query& query, const Estimate& estimate, const ConstRow& y,
           double size);
  /// Whether two of the last few witnesses contradicted the current context. One is not
  /// enough, since skewed noise does that.
  bool is_in_run() const;
  /// For each output, the typical squared difference between the errors that proved a change.
  Scratch spread_of_errors() const;

  void archive(Archive& archive);

 private:
  bool is_lasting() const;

  // The witnesses, latest first: their contradictions, their errors, and for each context a bit
  // that tells whether it did far better.
  std::array<double, kWitnesses> sizes_{};
  Table errors_;
  std::array<std::bitset<kWitnesses>, kContexts> favored_{};
};

}  // namespace localdr::online
