#pragma once

#include "online/learner/query.hpp"
#include "online/supervisor/steps.hpp"

namespace localdr::online {

/// The feed-forward command: the prediction as a controller should apply it.
///
/// Its *base* is the prediction of the trusted context, which fades over to the current one as that
/// earns its place. In a continuous stream it is corrected by the last few readings, since the
/// model itself changes slowly. The correction is a fixed share of the difference, which bounds the
/// gain that it adds to a loop, and it fades away from the last sample.
class Command {
 public:
  explicit Command(Index outputs);

  void start(const ConstRow& y);
  void compute(const Model& model, const Steps& inputs, const SampleView& x, SampleOut& out) const;

  /// Call it with each sample, the current context's prediction for it, and the news in it.
  void observe(const Model& model, Query& query, const ConstRow& predicted, const ConstRow& y,
               double vote, double news);
  /// Credits the current context with samples that it has learned.
  void earn(const Model& model, double samples);

  /// Call it before the current context gives way to another. Returns the trusted one.
  int hand_over(const Model& model);
  /// Call it when a new context has begun.
  void distrust(int context) { earned_.row(context) = 0; }

  void archive(Archive& archive, const Model& model);

 private:
  /// Turns the current context's prediction into the base. Returns the share of it to command.
  Scratch mix(const Model& model, Query& query, Scratch& values) const;
  void correct(const Model& model, const Steps& inputs, const ConstRow& x, Estimate& base) const;
  /// The context whose range and scale hold for an output.
  const ContextState& reference(const Model& model, Index output) const {
    return model.contexts[earned_(model.current, output) > 0 ? model.current : trusted_];
  }
  bool is_plausible(const Model& model, Index output) const;

  /// For each context and output, from 0 to 1: how far the command has moved over to it.
  Table earned_;
  int trusted_ = 0;
  /// The last readings that were followed.
  Table followed_;
  /// The means of the last few readings and of their bases, and the share of them that was
  /// followed.
  Table mean_reading_;
  Table mean_base_;
  Table followed_share_;
  /// The base's squared error. It rises quickly and falls slowly.
  Table squared_error_;
};

}  // namespace localdr::online
