#include "online/supervisor/supervisor.hpp"

#include <algorithm>
#include <utility>

namespace localdr::online {

Supervisor::Supervisor(Index inputs, Index outputs, const OnlineOptions& options)
    : options_(options),
      learner_(inputs, outputs, options),
      steps_(inputs),
      startup_(inputs, outputs),
      input_screen_(inputs),
      output_screen_(inputs, outputs),
      news_(inputs),
      switches_(inputs),
      change_test_(outputs),
      command_(outputs),
      outputs_(1, outputs),
      prediction_(Vector::Zero(outputs)) {}

const Vector& Supervisor::update(const SampleView& x, const SampleView& y, double weight) {
  // Only this can fail, so it comes before any change.
  reserve(model().atlas.size() + kLevels);
  outputs_.row() = y.transpose().array();
  if (samples_seen_ == 0) {
    if (weight < kNegligibleWeight) return prediction_;
    ++samples_seen_;
    start(x, weight);
    return prediction_;
  }

  Query query(model(), x);
  Blend blend(model(), query, model().current);
  const Estimates& estimates = learner_.predict(query, blend);
  prediction_ = estimates.best.mean.row().transpose();
  if (weight < kNegligibleWeight) return prediction_;
  if (startup_.was_false(x, y, ++samples_seen_, model())) {
    skipped_ = samples_seen_ - 1;
    start(x, weight);
  } else {
    take_in(query, blend, estimates, weight);
  }
  return prediction_;
}

void Supervisor::start(const SampleView& x, double weight) {
  learner_.start(x, outputs(), weight);
  steps_.start(model().scales.mean());
  news_.start(model().scales.mean());
  switches_.start(model().scales.mean());
  input_screen_.clear();
  output_screen_.start(outputs());
  change_test_.clear();
  command_.start(outputs());
}

void Supervisor::take_in(Query& query, const Blend& blend, const Estimates& estimates,
                         double weight) {
  const Estimate& settled = estimates.settled;
  using Input = InputScreen::Verdict;
  using Output = OutputScreen::Verdict;
  const ConstRow x = query.x().row();
  // However heavy a sample is, it is one observation of the world.
  const double vote = std::min(1.0, weight);
  const Input input = input_screen_.judge(x, model().scales, steps_);
  if (input == Input::kSkip) {
    ++skipped_;
    return;
  }
  const bool apart = input == Input::kSetApart;
  const bool continuous = steps_.are_small(model().scales.scale()).any();
  const double news = news_.measure(x, model().atlas, continuous);
  // A wild input is clipped, so that the steps of the other inputs are still measured.
  Scratch bounded(x);
  if (apart) {
    const auto limit = kGlitchDeviations * model().scales.scale();
    bounded.row() = x.max(model().scales.mean() - limit).min(model().scales.mean() + limit);
  }
  steps_.add(std::as_const(bounded).row(), news);
  const auto errors = (outputs() - settled.mean.row()).abs();
  switches_.add(x, news, (errors > kLeastChange * model().context().scale()).any(),
                change_test_.is_in_run());
  command_.observe(model(), query, settled.mean.row(), outputs(), vote, news);
  const Output output =
      output_screen_.judge(model(), x, outputs(), estimates.best, samples_seen_, news);

  const bool is_witness =
      !apart && (output == Output::kWild ||
                 (output == Output::kOrdinary && (!continuous || is_known_ground(model(), blend))));
  // A light sample is expected to be noisy.
  const double size =
      is_witness ? std::sqrt(vote) * contradiction(model().context(), settled, outputs()) : 0;
  const bool surprising = size > 1 && !switches_.explain();
  const bool in_run = surprising && change_test_.is_in_run();
  const int next = news_.completes_unit()
                       ? change_test_.hear(model(), query, settled, outputs(), size)
                       : model().current;
  if (next != model().current) {
    // What a switch explains is learned in place, as is a change that finds no room for a context.
    const bool has_room = next != kNoContext || learner_.has_room_for_context();
    if (has_room && !switches_.explain()) return switch_context(query, next, weight);
  } else if (output >= Output::kWild || (in_run && !continuous)) {
    // A run of surprises may be a change. Learning it would spoil this context for a later return.
    ++skipped_;
    return;
  }

  // Fields that were fitted to a surprise would absorb a change before it could be found.
  const bool adapt = !surprising || next != model().current;
  const double duration = vote * std::min(1.0, news / kSlowestPace);
  // Settled fields that were fitted after every sample would integrate the feedback too fast.
  const bool revise = news_.completes_unit();
  learner_.learn(query, blend, outputs(),
                 {weight, news, kSlowestPace, duration, adapt, revise, apart, continuous});
  // The first samples are credited only once they have been judged. They may hold a glitch of any
  // size, which no small share would make harmless.
  if (startup_.has_just_passed()) command_.earn(model(), vote * kStartupSamples);
  if (startup_.is_over()) command_.earn(model(), vote);
}

void Supervisor::switch_context(Query& query, int next, double weight) {
  // A context that has learned little is not worth building on.
  const bool afresh = model().contexts[model().standalone()].weight < kMatureWeight;
  if (!afresh) ++changes_;
  const int trusted = command_.hand_over(model());
  if (next == kNoContext) {
    const Scratch spread = change_test_.spread_of_errors();
    learner_.open_context(query, outputs(), weight, afresh ? kNoContext : model().standalone(),
                          trusted, spread.row());
    command_.distrust(model().current);
  } else {
    // A correction that never earned the command was most likely a failed sensor.
    learner_.return_to(next, trusted == model().current || model().context().parent == kNoContext);
  }
  change_test_.clear();
  output_screen_.start(outputs());
}

void Supervisor::archive(Archive& archive) {
  archive.integer("samples_seen", samples_seen_);
  if (samples_seen_ == 0) return;
  archive.integer("skipped", skipped_, 0, samples_seen_);
  archive.integer("changes", changes_, 0, samples_seen_);
  archive.part("learner", learner_);
  archive.part("startup", startup_);
  archive.part("command", command_, model());
  // What follows only remembers the latest samples. A model of release 0.2 begins without it.
  if (!archive.has("steps")) return steps_.start(model().scales.mean());
  archive.part("steps", steps_);
  archive.part("news", news_);
  archive.part("input_screen", input_screen_);
  archive.part("output_screen", output_screen_);
  archive.part("switches", switches_);
  archive.part("change_test", change_test_);
}

}  // namespace localdr::online
