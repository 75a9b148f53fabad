#include "regression/rows/arrangement.hpp"

#include <cmath>
#include <utility>

#include "regression/tuning/plan.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// `rows` are in rising order.
Matrix given_inputs(const Samples& samples, const std::vector<Index>& rows) {
  Matrix working(rows.size(), samples.inputs());
  for (Index i = 0; i < working.rows(); ++i) working.row(i) = samples.with_gaps(rows[i]);
  samples.put_back_readings(rows, working);
  if (samples.layout->is_identity()) return working;
  Matrix given = samples.layout->in_given_order(working);
  given(Eigen::indexing::all, samples.layout->ignored()) = samples.ignored.select(rows);
  return given;
}

std::vector<Index> live_rows(const Samples& samples) {
  std::vector<Index> rows(samples.size());
  std::iota(rows.begin(), rows.end(), samples.first);
  return rows;
}

}  // namespace

Matrix given_inputs(const Samples& samples) { return given_inputs(samples, live_rows(samples)); }

Layout find_layout(const Samples& samples, std::vector<std::string> labels, Vector wavelengths) {
  constexpr Index kProfiledRows = 128;
  const Layout plain(samples.layout->given_cols(), std::move(labels), std::move(wavelengths));
  const std::vector<Index> rows = live_rows(samples);
  const Matrix sample = given_inputs(samples, spread_sample(rows, kProfiledRows));
  BoolVector is_empty = sample.array().isNaN().colwise().all().transpose();
  if (is_empty.any())
    is_empty = given_inputs(samples, rows).array().isNaN().colwise().all().transpose();
  require(!is_empty.all(), "X has no values: it is NaN in every row of positive weight");
  return plain.found_in(sample, {is_empty.begin(), is_empty.end()});
}

void arrange(Samples& samples, std::shared_ptr<const Layout> layout) {
  if (layout->order() != samples.layout->order() || layout->ignored() != samples.layout->ignored())
    return replace_inputs(samples, given_inputs(samples), std::move(layout));
  samples.layout = std::move(layout);
  samples.restore();
}

void replace_inputs(Samples& samples, const MatrixView& X, std::shared_ptr<const Layout> layout) {
  samples.x = RowStore(X(Eigen::indexing::all, layout->order()));
  samples.ignored = RowStore(X(Eigen::indexing::all, layout->ignored()));
  samples.layout = std::move(layout);
  samples.outliers.clear();
  for (Index row = 0; row < samples.end(); ++row)
    samples.gaps[row] = gaps_in(samples.x.row(row), samples.inputs());
  samples.restore();
}

}  // namespace localdr
