#include "models/latent_model.hpp"

#include <algorithm>

namespace localdr {

void LatentModel::reset(Index inputs, Index outputs) {
  for (Table* table : {&rotations, &loadings, &directions}) table->resize(0, inputs);
  output_loadings.resize(0, outputs);
  whitening.resize(0, 0);
  score_variances.clear();
}

void LatentModel::resize(Index components) {
  for (Table* table : {&rotations, &loadings, &directions, &output_loadings}) {
    table->resize(components, table->cols());
  }
  score_variances.resize(components);
}

void LatentModel::begin_component(const double* direction) {
  const Index k = count();
  const Index p = rotations.stride();
  resize(k + 1);
  std::copy_n(direction, p, directions.data(k));
  std::copy_n(direction, p, rotations.data(k));
  for (Index j = 0; j < k; ++j) {
    axpy(-dot(loadings.data(j), direction, p), rotations.data(j), rotations.data(k), p);
  }
}

void LatentModel::drop_component() { resize(count() - 1); }

double LatentModel::t2(const double* scores) const {
  double total = 0;
  if (whitening.rows() == 0) {
    for (Index j = 0; j < count(); ++j) total += scores[j] * scores[j] / score_variances[j];
  }
  for (Index j = 0; j < whitening.rows(); ++j) {
    const double score = dot(whitening.data(j), scores, count());
    total += score * score;
  }
  return total;
}

void LatentModel::slopes(Index components, simd::Rows out) const {
  simd::kernels().linear.multiply(output_loadings.left_transposed(), rotations.right(), out,
                                  output_loadings.cols(), rotations.cols(), components,
                                  simd::Store::kAssign);
}

}  // namespace localdr
