// OnlineLWPLS up to format version 2. Its fields, scales and metric are as they are now. What
// watched the latest samples has been replaced, and is left out.

#include <utility>

#include "io/version2.hpp"

namespace localdr::version2 {
namespace {

constexpr Index kOnlineContexts = 4;

// Each context held the share of the command that it had earned.
Record online_command(const Record& model) {
  const std::vector<Record>& contexts = model.records("contexts", kOnlineContexts);
  const Index trusted = model.integer("trusted", 0, kOnlineContexts - 1);
  const Index outputs = contexts[trusted].matrix("earned", 1).cols();
  Matrix earned = Matrix::Zero(kOnlineContexts, outputs);
  for (Index i = 0; i < kOnlineContexts; ++i) {
    if (contexts[i].has("root")) earned.row(i) = contexts[i].matrix("earned", 1, outputs);
  }
  Record command;
  command.set("earned", earned).set("trusted", trusted);
  for (const char* name : {"followed", "mean_reading", "mean_base", "presence", "squared_error"}) {
    command.set(name, Matrix::Zero(1, outputs));
  }
  return command;
}

}  // namespace

void upgrade_online_lwpls(Record& record) {
  if (!record.has("model")) return;
  Record model = record.record("model");
  record.set("command", online_command(model));
  // A context that was still on trial did not predict.
  if (!model.flag("confirmed")) model.set("current", model.integer("trusted", 0));
  Record learner;
  learner.set("lessons", record.integer("samples_seen", 0)).set("model", std::move(model));
  for (const char* name : {"metric_learner", "recycler"}) learner.set(name, record.record(name));
  record.set("learner", std::move(learner));
}

}  // namespace localdr::version2
