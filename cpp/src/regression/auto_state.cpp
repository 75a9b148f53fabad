#include "regression/auto_state.hpp"

#include <algorithm>
#include <utility>

#include "regression/scale_choice.hpp"

namespace localdr {

AutoLWPLS::State::State(const TrainingRows& all_outputs, const AutoOptions& options,
                        const Folds& folds, Job& job)
    : rows(all_outputs), scale(options.scale ? *options.scale : needs_scaling(job, rows)) {
  std::vector<TrainingSet> sets;
  sets.reserve(rows.outputs());
  for (Index j = 0; j < rows.outputs(); ++j) {
    sets.emplace_back(rows.with_outputs(rows.y().col(j)), scale);
  }
  extent = Extent(sets[0]);
  tested = std::make_unique<TestedRows>(sets[0], folds.tested(), folds.runs());

  std::vector<Trials> trials = run_trials(job, sets, scale, folds);
  std::shared_ptr<const SharedInputs> shared;
  for (Index j = 0; j < rows.outputs(); ++j) {
    CrossFit cross_fit;
    StackWeights weights = weigh_trials(job, trials[j], tested->runs, cross_fit);
    error_models.emplace_back(sets[j], *tested, std::move(cross_fit));
    stacks.push_back(Stack::fit(std::move(sets[j]), std::move(weights), shared));
  }

  domain = leading_stack().held_out_domain(job, folds);
}

Index AutoLWPLS::State::work(const TrainingRows& rows, const Folds& folds) {
  return (rows.outputs() + 1) * static_cast<Index>(folds.tested().size());
}

const Stack& AutoLWPLS::State::leading_stack() const {
  return *std::max_element(stacks.begin(), stacks.end(), [](const Stack& a, const Stack& b) {
    return a.lead_weight() < b.lead_weight();
  });
}

void AutoLWPLS::State::write(Writer& writer) const {
  rows.write(writer);
  writer.flag(scale);
  for (const Stack& stack : stacks) stack.write(writer);
  tested->write(writer);
  for (const ErrorModel& model : error_models) model.write(writer);
  domain.write(writer);
}

AutoLWPLS::State::State(Reader& reader) : rows(reader), scale(reader.flag()) {
  std::shared_ptr<const SharedInputs> shared;
  for (Index j = 0; j < rows.outputs(); ++j) {
    stacks.push_back(Stack::read(reader, rows.with_outputs(rows.y().col(j)), shared));
  }
  extent = Extent(stacks[0].set());
  tested = std::make_unique<TestedRows>(TestedRows::read(reader, stacks[0].set()));
  for (const Stack& stack : stacks) {
    error_models.push_back(ErrorModel::read(reader, stack.set(), *tested));
  }
  domain = Domain(reader);
}

}  // namespace localdr
