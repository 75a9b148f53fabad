// Locally weighted PCA of inputs and outputs together: equations 4 and 5 of Schaal, Vijayakumar
// and Atkeson. With [Ux; Uy] the top k eigenvectors,  β = Ux Uyᵀ (I − Uy Uyᵀ)⁻¹.

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/gram_schmidt.hpp"
#include "models/principal_components.hpp"

namespace localdr {
namespace {

// The square root of 16 ε: below it, I − Uy Uyᵀ has no inverse to rounding.
constexpr double kShortestNormal = 6e-8;

class JointPca final : public LocalMethod {
 public:
  void prepare(WeightedBlock& block, ComponentLimit limit) override {
    block_ = &block;
    factors_.resize(1, block.inputs() + block.outputs());
    factors_.row().setOnes();
    factors_.row().tail(block.outputs()) = block.y_unit;
    block.join(factors_, z_);
    rounding_.resize(1, z_.cols());
    rounding_.row() = block.rounding.row() * factors_.row();
    no_outputs_.resize(0, z_.rows());
    components_.extract(z_, no_outputs_, rounding_.data(), block.inputs(), block.input_variance(),
                        limit, joint_);
  }

  const LatentModel& model(Index count) override {
    const Index p = block_->inputs();
    const Index q = block_->outputs();
    Index k = block_->input_variance() > 0 ? std::min(count, joint_.count()) : 0;
    while (k > 0 && !find_slopes(k)) --k;

    model_.reset(p, q);
    model_.resize(k);
    for (Index j = 0; j < k; ++j) {
      const ConstRow u = std::as_const(joint_.directions).row(j);
      model_.loadings.row(j) = u.head(p);
      model_.output_loadings.row(j) = u.tail(q) / block_->y_unit;
      model_.explained[j] = joint_.explained[j];
      // The score of x is that of the joint point [x, βᵀx].
      model_.rotations.row(j) = u.head(p);
      for (Index i = 0; i < q; ++i) axpy(u[p + i], slopes_.data(i), model_.rotations.data(j), p);
    }
    model_.measure_scores(block_->x, z_);
    return model_;
  }

  bool nested() const override { return false; }

 private:
  // Let the rows of N be the output axes less their projections on U. Then N Nᵀ = I − Uy Uyᵀ
  // without the cancellation in that difference, and βᵀ = −(N Nᵀ)⁻¹ Nx.
  bool find_slopes(Index k) {
    const Table& u = joint_.directions;
    normals_.set_zero(block_->outputs(), u.cols());
    for (Index i = 0; i < block_->outputs(); ++i) {
      double* normal = normals_.data(i);
      normal[block_->inputs() + i] = 1;
      for (int pass = 0; pass < 2; ++pass) {
        for (Index j = 0; j < k; ++j)
          axpy(-dot(u.data(j), normal, u.stride()), u.data(j), normal, u.stride());
      }
    }
    // Steep slopes are real when y is in much smaller units than x.
    const double steepness =
        block_->y_unit * std::sqrt(block_->output_variance() / block_->input_variance());
    orthonormalize(normals_, kShortestNormal / std::max(1.0, steepness), inverse_);
    if (normals_.rows() < block_->outputs()) return false;
    multiply_transpose_by(inverse_, normals_, slopes_);
    slopes_.matrix() *= -1;
    return true;
  }

  const WeightedBlock* block_ = nullptr;
  Table factors_;
  Table z_;
  Table rounding_;
  Table no_outputs_;
  PrincipalComponents components_;
  LatentModel joint_;
  Table normals_;
  Table inverse_;
  Table slopes_;
  LatentModel model_;
};

}  // namespace

std::unique_ptr<LocalMethod> make_joint_pca() { return std::make_unique<JointPca>(); }

}  // namespace localdr
