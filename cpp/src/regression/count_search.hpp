#pragma once

#include <functional>
#include <vector>

#include "regression/training_set.hpp"

namespace localdr {

/// The training rows left out, one at a time, to choose a count and set the domain's limits.
constexpr Index kLeftOutRows = 400;

/// Up to `count` rising numbers below `n`, one from each of equal stretches. Its place there is
/// pseudo-random, since a fixed stride could meet only one phase of rows that take turns.
std::vector<Index> spread_sample(Index n, Index count);

/// Up to `count` rows, spread evenly over the training rows sorted by y and then x. The choice is
/// the same whatever the order of the rows and the units of the columns.
std::vector<Index> representative_rows(const TrainingRows& rows, Index count);

/// The mean, under the rows' own weights, of each column of `errors`, which has a row for each row.
std::vector<double> mean_errors(const TrainingSet& set, const std::vector<Index>& rows,
                                const Matrix& errors);

/// The options for fits that only compare counts, where EM may stop sooner.
ModelOptions for_comparing(ModelOptions options);

/// The component count with the least validation error, for fits on `rows` rows.
/// It tries small counts first, and larger ones for as long as the error is still falling.
Index best_count(
    const TrainingSet& set, Method method, Index rows,
    const std::function<std::vector<double>(const std::vector<Index>& counts)>& errors_for);

}  // namespace localdr
