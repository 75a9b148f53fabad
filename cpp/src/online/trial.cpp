#include "online/trial.hpp"

#include <algorithm>

#include "online/storage.hpp"

namespace localdr::online {
namespace {

// Twice the negative log-likelihood of normal errors, up to a constant, and for one output.
double mean_deviance(const Estimate& estimate, const ConstRow& y, const Context& context) {
  const auto variance = estimate.variance.row() + context.negligible_error().square();
  return ((y - estimate.mean.row()).square() / variance + variance.log()).mean();
}

}  // namespace

void Trial::begin() {
  age_ = contradictions_ = acquittals_ = open_ = 0;
  leads_.row() = 0;
}

// A load throws an arm off its path, where the trusted context is wrong but does not claim to know.
// Such samples leave it open, which gives the arm time to come back.
void Trial::weigh_trusted(const Model& model, const ChangeWatch& watch, Query& query,
                          const Estimate& believed, const ConstRow& y, double weight) {
  const Context& trusted = model.contexts[model.trusted];
  Estimate claim(model.outputs());
  claim.assign(believed);
  // A young correction is unsure everywhere. What matters is whether the ground is known.
  if (trusted.parent != kNoContext) {
    claim.variance.row() =
        claim.variance.row().min(query.standalone(trusted.parent).variance.row());
  }
  if (trusted.is_contradicted(claim, y)) {
    contradictions_ += weight;
  } else if (!model.context().seamless || watch.belies_alarm(y, claim, trusted)) {
    // Only a seamless context is commanded meanwhile, so only that can afford to wait.
    acquittals_ += weight;
  } else {
    open_ += weight;
    // A real change may come during the trial of a false alarm.
    if (!trusted.is_close(claim, y)) acquittals_ = std::max(0.0, acquittals_ - weight);
  }
}

Trial::Finding Trial::hear(const Model& model, const ChangeWatch& watch, Query& query,
                           const Estimate& current, const Estimate& believed, const ConstRow& y,
                           double weight) {
  if (!is_on()) return Finding::kNothing;
  if (!model.confirmed) {
    weigh_trusted(model, watch, query, believed, y, weight);
    if (contradictions_ >= kConfirmingSamples) return Finding::kConfirmed;
    if (acquittals_ >= kAcquittingSamples || open_ >= kOpenSamples) {
      rival_ = model.trusted;
      return Finding::kReturn;
    }
  }
  // Readings that may not be commanded stay on trial for as long as they last.
  if (age_ < kSettlingSamples || (model.confirmed && model.context().has_earned_all()))
    age_ += weight;

  do {
    rival_ = (rival_ + 1) % kContexts;
  } while (rival_ == model.current || !model.contexts[rival_].in_use());
  const Context& rival = model.contexts[rival_];
  Estimate theirs(model.outputs());
  query.estimate(rival_, theirs);

  const bool as_good =
      watch.finds_ordinary(y, theirs, rival) &&
      mean_deviance(theirs, y, rival) <= mean_deviance(current, y, rival) + kDevianceAllowance;
  double& lead = leads_(0, rival_);
  lead = std::max(-kLargestDeficit, lead + (as_good ? weight : -weight));
  return lead >= kReturningLead ? Finding::kReturn : Finding::kNothing;
}

Record Trial::record() const {
  Record record;
  record.set("age", age_).set("contradictions", contradictions_).set("acquittals", acquittals_);
  record.set("open", open_).set("rival", rival_).set("leads", leads_);
  return record;
}

void Trial::restore(const Record& record) {
  age_ = non_negative(record, "age");
  contradictions_ = non_negative(record, "contradictions");
  acquittals_ = non_negative(record, "acquittals");
  open_ = non_negative(record, "open");
  rival_ = static_cast<int>(record.integer("rival", 0, kContexts - 1));
  restore_table(record, "leads", leads_);
}

}  // namespace localdr::online
