#pragma once

#include <optional>
#include <vector>

#include "regression/tuning/plan.hpp"
#include "regression/tuning/proposal.hpp"

// The views on which `AutoLWPLS` tries its members.

namespace localdr {

/// Whether the rows of a view are sampled curves, such as spectra.
bool is_curve(const Samples& samples, const View& view);

/// Whether to divide the columns by their standard deviations. The channels of a spectrum share one
/// unit, and scaling them magnifies those that are mostly noise. All other data is scaled.
/// There is a plan for each of the targets.
bool needs_scaling(Job& job, const Samples& samples, const std::vector<Step>& steps,
                   const std::vector<Targets>& targets, const std::vector<Holdout>& plans);

/// Whether kernel members are worth a trial.
bool needs_kernels(const Targets& targets, bool is_curve);

/// A few views of spectra, of which one should predict well enough to find gross errors.
std::vector<View> screening_views(const Samples& samples);

/// The usual treatments of spectra on which global PLS does best, best first; then bands, and
/// columns with learnt weights. Unless `scale` is given, scaling is one more treatment.
std::vector<Proposal> spectral_proposals(Job& job, const Samples& samples,
                                         std::optional<bool> scale, const Targets& targets,
                                         const Holdout& plan);
/// The progress that trying them will report.
Index spectral_work(Index folds, Index tested);

}  // namespace localdr
