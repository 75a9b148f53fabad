// Locally weighted factor analysis: equations 2 and 3 of Schaal, Vijayakumar and Atkeson.
// It fits Σ = UUᵀ + Ω to z = [x, y], and predicts E[y | x] = Uy E[v | x], which is Σyx Σxx⁻¹ x.
// All the work is on standardised columns, so the result does not depend on their units.

#include <algorithm>
#include <cmath>

#include "linalg/cholesky.hpp"
#include "models/factor_em.hpp"
#include "models/principal_components.hpp"

namespace localdr {
namespace {

constexpr double kLogOfTwoPi = 1.8378770664093453;
// Far below the noise floor, and enough to give a singular correlation matrix a Cholesky factor.
constexpr double kJitter = 1e-13;
// EM cannot grow a factor that starts at zero.
constexpr double kLeastStartingShare = 0.01;

class FactorAnalysis final : public LocalMethod {
 public:
  FactorAnalysis(Index max_iter, double tol) : max_iter_(max_iter), tol_(tol) {}

  void prepare(WeightedBlock& block, ComponentLimit limit) override {
    block_ = &block;
    deviations_.resize(1, block.variances.cols());
    deviations_.row() = block.variances.row().sqrt();
    standardizers_.resize(1, deviations_.cols());
    standardizers_.row() = (deviations_.row() > 0).select(deviations_.row().inverse(), 0.0);
    varying_ = (deviations_.row() > 0).count();

    // The inputs alone set the count: by their rank, or by the share of their variance.
    column_scales_ = standardizers_;
    if (limit.share < 1) column_scales_.row().setOnes();
    column_scales_.row().tail(block.outputs()).setZero();
    find_principal_components(column_scales_, limit);
    find_principal_components(standardizers_, {principal_.count()});

    block.join(standardizers_, z_);
    if (z_.rows() > z_.cols()) compress_rows();
  }

  const LatentModel& model(Index count) override {
    start_from_principal_components(std::min(count, principal_.count()));
    summarize(em_.fit(z_, max_iter_, tol_, parameters_));
    build_regression();
    return model_;
  }

  bool nested() const override { return false; }
  const FactorSummary* factors() const override { return &summary_; }

 private:
  void find_principal_components(const Table& factors, ComponentLimit limit) {
    block_->join(factors, z_);
    rounding_.resize(1, z_.cols());
    rounding_.row() = block_->rounding.row() * factors.row();
    scratch_.resize(0, z_.rows());
    components_.extract(z_, scratch_, rounding_.data(), block_->inputs(), block_->input_variance(),
                        limit, principal_);
  }

  // EM sees only zᵀz, so a square root of that serves as well as many rows.
  void compress_rows() {
    column_products(z_, scratch_);
    for (Index j = 0; j < z_.cols(); ++j) scratch_(j, j) += kJitter;
    if (!cholesky(scratch_)) return;
    z_.resize(z_.cols(), z_.cols());
    for (Index j = 0; j < z_.cols(); ++j) {
      z_.row(j) = scratch_.matrix().col(j).transpose().array() * deviations_.row().sign();
    }
  }

  // The optimum if all columns had the same noise (probabilistic PCA).
  void start_from_principal_components(Index k) {
    auto left_over = static_cast<double>(varying_);
    for (Index j = 0; j < k; ++j) left_over -= principal_.score_variances[j];
    const double noise =
        std::max(left_over, 0.0) / static_cast<double>(std::max<Index>(varying_ - k, 1));
    parameters_.loadings.resize(k, z_.cols());
    parameters_.noise.resize(1, z_.cols());
    parameters_.noise.row().setOnes();
    for (Index j = 0; j < k; ++j) {
      const double variance = principal_.score_variances[j];
      const double signal = std::max(variance - noise, kLeastStartingShare * variance);
      parameters_.loadings.row(j) = std::sqrt(signal) * principal_.loadings.row(j);
      parameters_.noise.row() -= parameters_.loadings.row(j).square();
    }
    parameters_.noise.row() = parameters_.noise.row().max(kNoiseFloor);
  }

  void summarize(const FactorEm::Outcome& outcome) {
    const auto variances = block_->variances.row();
    summary_.noise_variance = (parameters_.noise.row() * variances).transpose();
    summary_.at_noise_floor = (parameters_.noise.row() <= kNoiseFloor).transpose();
    summary_.log_likelihood = outcome.log_likelihood -
                              (variances > 0).select(variances.log() + kLogOfTwoPi, 0.0).sum() / 2;
    summary_.n_iter = outcome.steps;
    summary_.converged = outcome.converged;
  }

  void build_regression() {
    const Index p = block_->inputs();
    const Index q = block_->outputs();
    const Index k = parameters_.loadings.rows();
    order_factors();
    model_.reset(p, q);
    model_.resize(k);
    inputs_.loadings.assign(parameters_.loadings.matrix().leftCols(p));
    inputs_.noise.assign(parameters_.noise.matrix().leftCols(p));
    posterior_.compute(inputs_);
    for (Index j = 0; j < k; ++j) {
      const auto loadings = parameters_.loadings.row(j) * deviations_.row();
      model_.rotations.row(j) = posterior_.map().row(j) * standardizers_.row().head(p);
      model_.loadings.row(j) = loadings.head(p);
      model_.output_loadings.row(j) = loadings.tail(q);
      model_.explained[j] = model_.loadings.row(j).square().sum() / block_->input_variance();
    }
    model_.measure_scores(block_->x, scratch_);
  }

  // Any rotation of the factors fits equally well. This one puts the strongest first.
  void order_factors() {
    row_products(parameters_.loadings, scratch_);
    eigen_.solve(scratch_, scratch_.rows());
    multiply(eigen_.vectors(), parameters_.loadings, scratch_);
    for (Index j = 0; j < scratch_.rows(); ++j) {
      parameters_.loadings.row(j) = leading_sign(scratch_.row(j)) * scratch_.row(j);
    }
  }

  const Index max_iter_;
  const double tol_;
  const WeightedBlock* block_ = nullptr;
  Table deviations_;
  Table standardizers_;
  Index varying_ = 0;
  Table column_scales_;
  Table rounding_;
  Table z_;
  Table scratch_;
  PrincipalComponents components_;
  LatentModel principal_;
  FactorEm em_;
  FactorParameters parameters_;
  FactorParameters inputs_;
  FactorPosterior posterior_;
  SymmetricEigen eigen_;
  FactorSummary summary_;
  LatentModel model_;
};

}  // namespace

std::unique_ptr<LocalMethod> make_factor_analysis(Index max_iter, double tol) {
  return std::make_unique<FactorAnalysis>(max_iter, tol);
}

}  // namespace localdr
