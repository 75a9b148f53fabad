#include "models/latent_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/gram_schmidt.hpp"
#include "linalg/products.hpp"

namespace localdr {

void LatentModel::reset(Index inputs, Index outputs) {
  for (Table* table : {&rotations, &loadings, &directions}) table->resize(0, inputs);
  output_loadings.resize(0, outputs);
  whitening.resize(0, 0);
  score_variances.clear();
  explained.clear();
}

void LatentModel::resize(Index components) {
  for (Table* table : {&rotations, &loadings, &directions, &output_loadings}) {
    table->resize(components, table->cols());
  }
  score_variances.resize(components);
  explained.resize(components);
}

void LatentModel::begin_component(const double* direction) {
  const Index k = count();
  const Index p = rotations.stride();
  resize(k + 1);
  std::copy_n(direction, p, directions.data(k));
  std::copy_n(direction, p, rotations.data(k));
  if (k == 0) return;
  // The new row of the loadings is free until the caller fills it in.
  double* overlaps = loadings.data(k);
  dot_rows(loadings, k, direction, overlaps);
  Row(overlaps, k) *= -1;
  combine_rows(overlaps, rotations, k, rotations.data(k), simd::Store::kAdd);
}

void LatentModel::drop_component() { resize(count() - 1); }

void LatentModel::widen_outputs(const std::vector<Index>& fitted, Index outputs) {
  if (size_of(fitted) == outputs) return;
  Table wide(count(), outputs);
  wide.matrix()(Eigen::indexing::all, fitted) = output_loadings.matrix();
  output_loadings = std::move(wide);
}

void LatentModel::measure_scores(const Table& x, Table& workspace) {
  // Rounding leaves far less than this of a score that the others determine.
  constexpr double kDependentShare = 1e-10;
  multiply_by_transpose(rotations, x, workspace);
  double largest = 0;
  for (Index j = 0; j < count(); ++j) {
    score_variances[j] = squared_norm(workspace.data(j), workspace.cols());
    largest = std::max(largest, score_variances[j]);
  }
  orthonormalize(workspace, kDependentShare * std::sqrt(largest), whitening);
}

double LatentModel::t2(const double* scores, Index components) const {
  double total = 0;
  if (whitening.rows() == 0) {
    for (Index j = 0; j < components; ++j) total += scores[j] * scores[j] / score_variances[j];
  }
  for (Index j = 0; j < whitening.rows(); ++j) {
    const double score = dot(whitening.data(j), scores, components);
    total += score * score;
  }
  return total;
}

void LatentModel::slopes(Index components, Table& out, Index first_row) const {
  multiply_into(transposed(rows_of(output_loadings, 0, components)),
                rows_of(rotations, 0, components), out, first_row);
}

}  // namespace localdr
