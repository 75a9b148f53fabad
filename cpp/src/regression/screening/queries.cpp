#include "regression/screening/queries.hpp"

#include <algorithm>
#include <cmath>

namespace localdr {
namespace {

// A query is judged without other rows. So a reading that the rest of its row does not determine
// may be a new set point, and is wrong only if it is absurd.
std::vector<Index> wrong_columns(RowArray row, const InputModel& inputs, const Extent& extent) {
  std::vector<Index> wrong = extent.absurd_columns(row.data());
  if (2 * size_of(wrong) > row.size()) return {};
  row(wrong) = kGap;
  for (const Reading& reading : inputs.wrong_readings(row.data())) wrong.push_back(reading.column);
  std::sort(wrong.begin(), wrong.end());
  return wrong;
}

}  // namespace

ScreenedQueries::ScreenedQueries(Job& job, const MatrixView& given, const InputModel* inputs,
                                 const Extent& extent, bool screens)
    : given_(given) {
  const Index n = given.rows();
  const auto copy_rows = [&] {
    if (filled_.rows() == 0) filled_ = given;
    gaps.resize(n);
  };
  const auto fill = [&](Index i) {
    gaps[i] = gaps_in(&filled_(i, 0), filled_.cols());
    inputs->columns.fill(&filled_(i, 0));
  };
  if (std::isnan(given.sum()) && given.hasNaN()) copy_rows();

  std::vector<std::vector<Index>> wrong(n);
  BoolVector is_far(n);
  const auto look = [&](Index begin, Index end) {
    for (Index i = begin; i < end && filled_.rows() > 0; ++i) fill(i);
    const MatrixView block = rows().middleRows(begin, end - begin);
    const Vector departures = screens ? inputs->largest_departures(block) : Vector();
    is_far.segment(begin, end - begin) = extent.are_far(block);
    for (Index i = begin; i < end; ++i) {
      if (screens && (is_far[i] || departures[i - begin] > 1))
        wrong[i] = wrong_columns(given.row(i), *inputs, extent);
    }
  };
  parallel_for(job, n, screening_chunk(given.cols()), [&] { return look; });

  for (Index i = 0; i < n; ++i) {
    if (wrong[i].empty()) continue;
    copy_rows();
    filled_.row(i) = given.row(i);
    filled_.row(i)(wrong[i]).setConstant(kGap);
    fill(i);
    is_far[i] = extent.are_far(filled_.row(i))[0];
    for (const Index j : wrong[i])
      repairs.push_back({i, Outlier::Reason::kInputs, j, given(i, j), filled_(i, j)});
    checkpoint();
  }
  far_rows = is_far.count();
}

}  // namespace localdr
