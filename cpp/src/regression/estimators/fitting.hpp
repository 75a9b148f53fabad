#pragma once

// The two ways from samples to a fitted model. Both take samples of quantities or of classes, in
// the layout that they were given or in any other.

#include "regression/upkeep/growth.hpp"

namespace localdr {

/// One local member, as the options describe it. It chooses what they leave open.
std::shared_ptr<FittedModel> fit_plain(Samples samples, const LocalOptions& options,
                                       const Execution& execution);

/// For each output, a weighted average of the members that did well on held-out rows.
/// When it tunes `again`, a group that has come to fill the library is held out in stretches.
std::shared_ptr<FittedModel> fit_stacked(Samples samples, const AutoOptions& options,
                                         const CrossValidation& cv, const Execution& execution,
                                         bool again);

/// `fit_stacked` for rows that a model has gathered. The arguments must outlive it.
inline Derive tuning_again(const AutoOptions& options, Index folds, const Execution& execution) {
  return [&options, folds, &execution](Samples all) {
    return fit_stacked(std::move(all), options, {folds, {}, {}}, execution, true);
  };
}

/// Opens a model, and gives the options the labels and wavelengths that are saved with its samples.
template <class Options>
std::shared_ptr<FittedModel> load_model(const Record& record, Options& options) {
  auto model = std::make_shared<FittedModel>(record);
  options.labels = model->samples().layout->labels();
  options.wavelengths = model->samples().layout->given_wavelengths();
  return model;
}

/// For a model of columns with these labels. It keeps the other names that `earlier` has.
inline Metadata labelled(std::vector<std::string> labels, const Metadata& earlier = {}) {
  return {std::move(labels), earlier.class_labels, {}, earlier.output_names};
}

/// Gives classes that have been added their numbers as labels, if the others have any.
inline Metadata with_classes(Metadata metadata, Index classes) {
  std::vector<std::string>& labels = metadata.class_labels;
  while (!labels.empty() && size_of(labels) < classes)
    labels.push_back(std::to_string(labels.size()));
  return metadata;
}

/// Those with weight: by output, heaviest first.
std::vector<StackMember> members_of(const FittedModel& model);

}  // namespace localdr
