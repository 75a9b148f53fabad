#pragma once

// Which views the automatic estimators build.

#include <optional>
#include <vector>

#include "localdr/auto_lwpls.hpp"
#include "regression/tuning/plan.hpp"
#include "regression/tuning/proposal.hpp"

namespace localdr {

/// Whether a view's rows are one sampled curve, such as a spectrum.
bool is_curve(const Samples& samples, const View& view);

/// Whether the options ask for automatic views, and leave a spectrum for them.
bool has_automatic_views(const Samples& samples, const AutoOptions& options);

/// A few views in which to judge the references, where there are automatic ones.
std::vector<View> screening_views(const Samples& samples, const AutoOptions& options);

/// For each working column, whether to keep it. Only beside a long spectrum are any left out.
std::vector<bool> useful_columns(Job& job, const Samples& samples, const AutoOptions& options,
                                 const Targets& targets, const Holdout& plan);

/// The one view where there are no automatic ones. Each of the `targets` has its plan.
Proposal only_proposal(Job& job, const Samples& samples, const AutoOptions& options,
                       const std::vector<Targets>& targets, const std::vector<Holdout>& plans);

/// For one output, the best treatment first; or for classes.
std::vector<Proposal> spectral_proposals(Job& job, const Samples& samples,
                                         const AutoOptions& options, const Targets& targets,
                                         const Holdout& plan);

/// Whether kernel members are worth their time, on sampled curves or on a table.
bool needs_kernels(const Targets& targets, bool is_curve);

}  // namespace localdr
