#include "regression/engine/direct_solver.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/products.hpp"
#include "support/job.hpp"

namespace localdr {

DirectSolver::DirectSolver(const TrainingSet& set, const ModelOptions& options)
    : set_(set), kind_(options.method), method_(traits_of(kind_).make(options)), projector_(set) {}

void DirectSolver::prepare(const Neighborhood& neighborhood, ComponentLimit limit,
                           const std::vector<Index>& outputs) {
  set_.gather(neighborhood, block_, center_, outputs);
  from_moments_ = false;
  method_->prepare(block_, limit);
}

void DirectSolver::prepare_quickly(const Neighborhood& neighborhood, ComponentLimit limit,
                                   const std::vector<Index>& outputs) {
  set_.gather(neighborhood, block_, center_, outputs);
  from_moments_ = fit_without_deflating(limit);
  if (!from_moments_) method_->prepare(block_, limit);
}

// PLS that only reads the rows is up to twice as quick. It leaves the block
// as it was, for when it cannot be trusted.
bool DirectSolver::fit_without_deflating(ComponentLimit limit) {
  const Table& x = block_.x;
  if (!traits_of(kind_).follows_y || limit.share < 1 ||
      limit.count >= std::min(x.rows() - 1, x.cols()))
    return false;
  // Only the deflating solver skips constant outputs, such as the indicators of absent classes.
  if ((block_.variances.row().tail(block_.outputs()) == 0).any()) return false;
  multiply(block_.y, x, product_);
  moments_.start(
      product_, block_.output_variance(), limit.count,
      {block_.input_variance(), std::sqrt(squared_norm(block_.rounding.data(), x.cols())), true});
  while (moments_.propose()) {
    scatter_product(x, moments_.rotation(), product_.data());
    moments_.accept(product_.data());
    checkpoint();
  }
  return moments_.trusted();
}

void DirectSolver::solve(Query& query, const Request& request) {
  prepare_quickly(query.neighborhood, request.limit());
  Estimates& out = query.estimates;
  out.resize(request, set_);
  for (Index j = 0; j < set_.outputs(); ++j)
    out.varies[j] = block_.variances(0, set_.inputs() + j) > 0 ? 1 : 0;

  projector_.center(query.x, set_.x.row(center_.anchor), center_.x_mean.data());
  for (Index i = 0; i < out.predictions.rows(); ++i) {
    const LatentModel& model = latent_model(request.counts[i]);
    if (i == 0 || !method_->nested()) projector_.project(model);
    projector_.estimate(model, center_.anchor, center_.y_mean.data(), request, i, out);
    if (method_->factors()) out.iterations = std::max(out.iterations, method_->factors()->n_iter);
  }
  query.solved = true;
}

LocalModel DirectSolver::describe(const Neighborhood& neighborhood) {
  const LatentModel& model = latent_model(ComponentLimit().count);
  const LinearFit fit(set_, center_, model, model.count());
  const Scaling& scaling = set_.x_scaling;
  const Index p = set_.inputs();

  LocalModel result;
  result.method = kind_;
  result.center = (ConstRow(set_.x.row(center_.anchor), p) + center_.x_mean.row() * scaling.units())
                      .transpose();
  result.center_prediction.resize(set_.outputs());
  Table workspace;
  fit.predict(set_, result.center.data(), result.center_prediction.data(), workspace);
  result.coef = fit.slopes().matrix();
  for (Index j = 0; j < set_.outputs(); ++j) set_.to_original_units(j, Row(&result.coef(j, 0), p));
  result.intercept = result.center_prediction - result.coef.lazyProduct(result.center);

  // Factors have no units; the other methods' scores are in the units of the scaled inputs.
  const double score_unit = traits_of(kind_).unitless_scores ? 1 : scaling.common_unit();
  result.components =
      model.rotations.matrix().array().rowwise() * (scaling.factors().row() * score_unit);
  result.loadings = model.loadings.matrix().array().rowwise() * (scaling.units() / score_unit);
  result.explained_variance_ratio = Eigen::Map<const Vector>(model.explained.data(), model.count());
  result.effective_sample_size = neighborhood.effective_sample_size();
  if (traits_of(kind_).follows_y) result.vip = variable_importance(model);
  if (method_->factors()) result.factors = in_original_units(*method_->factors());
  return result;
}

// Wold's VIP: each direction's squared weights, averaged by how much of y its component explains.
Vector DirectSolver::variable_importance(const LatentModel& model) const {
  RowArray importance = RowArray::Zero(set_.inputs());
  double total = 0;
  for (Index j = 0; j < model.count(); ++j) {
    const double explained = model.score_variances[j] * model.output_loadings.row(j).square().sum();
    importance += explained * model.directions.row(j).square();
    total += explained;
  }
  if (total > 0) importance *= set_.x_scaling.spreads().sign().sum() / total;
  return importance.sqrt().transpose();
}

FactorSummary DirectSolver::in_original_units(FactorSummary summary) const {
  const Index p = set_.inputs();
  for (Index j = 0; j < summary.noise_variance.size(); ++j) {
    if (summary.noise_variance[j] == 0) continue;
    const double unit = j < p ? set_.x_scaling.units()[j] : set_.targets.scaling.units()[j - p];
    summary.noise_variance[j] = summary.noise_variance[j] * unit * unit;
    summary.log_likelihood -= std::log(unit);
  }
  return summary;
}

}  // namespace localdr
