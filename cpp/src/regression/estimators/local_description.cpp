// The local model at one query, on the raw columns.

#include <algorithm>

#include "linalg/decompositions.hpp"
#include "regression/estimators/fitted_model.hpp"

namespace localdr {
namespace {

// The components become the scores' slopes at the center, and the loadings are those of the raw
// rows on the scores that these give.
void put_on_raw_columns(const Recipe& recipe, const RowStore& raw, const Neighborhood& nearby,
                        LocalModel& model) {
  const Matrix rows = raw.select(nearby.rows);
  const auto weights = as_vector(nearby.weights);
  model.center = rows.transpose().lazyProduct(weights);
  Table components(model.n_components(), raw.cols());
  Table workspace;
  for (Index k = 0; k < components.rows(); ++k) {
    components.row(k) = ConstRow(
        recipe.pull_back(model.center.data(), &model.components(k, 0), workspace), raw.cols());
  }
  model.components = components.matrix();
  model.loadings.setZero(components.rows(), raw.cols());
  if (components.rows() == 0) return;

  const Table centered(weights.cwiseSqrt().asDiagonal() *
                       (rows.rowwise() - model.center.transpose()));
  Table scores;
  Table covariance;
  Table cross;
  multiply_by_transpose(centered, components, scores);
  multiply_transpose_by(scores, scores, covariance);
  multiply_transpose_by(centered, scores, cross);
  if (const std::optional<Table> loadings = solve_positive_definite(covariance, cross))
    model.loadings = loadings->matrix().transpose();
}

}  // namespace

LocalModel FittedModel::local_model(const VectorView& x, const Execution& execution) const {
  Matrix point = x.transpose();
  const Diagnosis whole = diagnose(point, execution);
  for_each_chunk(Matrix(point), execution, 0, nullptr,
                 [&](Job& /*job*/, Chunk& chunk) { point = chunk.rows; });

  const Stack& stack = leading().stack;
  Job job(execution, size_of(stack.members()) + 1);
  Neighborhood nearby;
  const auto model_of = [&](const Member& member, Index candidate) {
    const View& view = views_[member.view];
    Matrix storage;
    return member.local_model(job, {samples_, view, stack.targets()}, view.see(point, storage),
                              candidate, nearby);
  };
  LocalModel result = model_of(stack.lead(), stack.lead_candidate());
  const Recipe& recipe = views_[stack.lead().view].recipe();
  if (!recipe.steps().empty()) put_on_raw_columns(recipe, samples_.x, nearby, result);

  // No single view of a spectrum shows all that matters, so each member adds its importances.
  if (result.vip.size() > 0 && views_.size() > 1) {
    result.vip.setZero(x.size());
    for (const auto& member : stack.members()) {
      const RowArray squares =
          model_of(*member, member->heaviest()).vip.transpose().array().square();
      if (squares.sum() == 0) continue;
      result.vip(views_[member->view].recipe().sources()) +=
          (member->weight() * squares / squares.sum()).matrix().transpose();
    }
    // A member that explains nothing has a weight, but no importances.
    if (result.vip.sum() > 0) result.vip /= result.vip.sum();
    result.vip = (result.vip * views_.front().scaling().spreads().sign().sum()).cwiseSqrt();
  }

  result.coef = Eigen::Map<const Matrix>(whole.coef.data(), outputs(), x.size());
  result.intercept = whole.intercept.transpose();
  result.center_prediction = whole.prediction.transpose() +
                             result.coef.lazyProduct(Vector(result.center - point.transpose()));
  job.finish();
  return result;
}

}  // namespace localdr
