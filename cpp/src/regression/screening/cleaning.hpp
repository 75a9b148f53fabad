#pragma once

#include <functional>
#include <vector>

#include "regression/screening/input_model.hpp"
#include "regression/stack/view.hpp"
#include "regression/tuning/plan.hpp"

namespace localdr {

/// What cleaning learnt besides the marks that it left on the samples.
struct Cleaned {
  RowOrder order;
  InputModel inputs;
  /// For each output, the size of the screen's ordinary errors, or 0 if it is not known.
  Vector error_scales;
  /// Whether later rows and queries are to be screened too.
  Outliers mode;
};

/// The first step of every fit: finds the groups, turns wrong values into gaps, and fills the gaps.
/// `make_views` is called once they are filled. Each output is judged in the view that predicts it
/// best. Class labels are not screened, and are not used to find replicates.
Cleaned clean(Job& job, Samples& samples, Outliers mode,
              const std::function<std::vector<View>()>& make_views);

/// Roughly the progress that it will report.
inline Index cleaning_work(const Samples& samples) {
  constexpr Index kUsualQueries = 700;
  return std::min(3 * samples.size(), kUsualQueries);
}

}  // namespace localdr
