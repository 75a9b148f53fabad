#include "linalg/lanczos.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "support/job.hpp"

namespace localdr {
namespace {

// Steps beyond the vectors wanted: enough to meet a repeated eigenvalue, and to split close ones.
constexpr Index kFewestExtraSteps = 16;
constexpr Index kMostExtraSteps = 300;

class Lanczos {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the result must repeat
  Lanczos(const Operator& apply, Index size) : apply_(apply), basis_(0, size), next_(1, size) {}

  Eigenpairs leading(Index count) {
    const Index most = std::min(basis_.cols(), 2 * count + kMostExtraSteps);
    for (Index steps = std::min(most, count + kFewestExtraSteps);;
         steps = std::min(most, steps + steps / 2)) {
      while (basis_.rows() < steps) step();
      solve_tridiagonal(count);
      if (steps == most || has_converged(count)) break;
    }
    Eigenpairs pairs{eigen_.values, Table()};
    multiply(eigen_.vectors, basis_, pairs.vectors);
    return pairs;
  }

 private:
  void step() {
    checkpoint();
    const Index k = basis_.rows();
    // At the start, and once the vectors span an invariant subspace, any new direction will do.
    const double norm = k > 0 && coupling_.back() > 0 ? coupling_.back() : draw_direction();
    basis_.resize(k + 1, basis_.cols());
    basis_.row(k) = next_.row() / norm;
    apply_(basis_.data(k), next_.data());
    diagonal_.push_back(dot(basis_.data(k), next_.data(), basis_.cols()));
    largest_ = std::max(largest_, diagonal_.back());
    const double rest = orthogonalize();
    coupling_.push_back(rest > kRankTolerance * largest_ ? rest : 0);
  }

  double draw_direction() {
    for (double& value : next_.row()) {
      value = static_cast<double>(random_()) / static_cast<double>(std::mt19937::max()) - 0.5;
    }
    return orthogonalize();
  }

  double orthogonalize() {
    Vector overlap(basis_.rows());
    for (int pass = 0; pass < 2 && basis_.rows() > 0; ++pass) {
      dot_rows(basis_, basis_.rows(), next_.data(), overlap.data());
      overlap = -overlap;
      combine_rows(overlap.data(), basis_, basis_.rows(), next_.data(), simd::Store::kAdd);
    }
    return std::sqrt(squared_norm(next_.data(), next_.cols()));
  }

  void solve_tridiagonal(Index count) {
    Table matrix(basis_.rows(), basis_.rows());
    for (Index k = 0; k < basis_.rows(); ++k) {
      matrix(k, k) = diagonal_[k];
      if (k > 0) matrix(k, k - 1) = matrix(k - 1, k) = coupling_[k - 1];
    }
    eigen_ = leading_eigenpairs(matrix, count);
  }

  bool has_converged(Index count) const {
    const double last =
        eigen_.vectors.matrix().col(basis_.rows() - 1).head(count).cwiseAbs().maxCoeff();
    return coupling_.back() * last <= kRankTolerance * eigen_.values[0];
  }

  const Operator& apply_;
  Table basis_;
  Table next_;
  std::vector<double> diagonal_;
  std::vector<double> coupling_;
  double largest_ = 0;
  // The standard fixes its sequence, so every platform starts alike.
  std::mt19937 random_;
  Eigenpairs eigen_;
};

}  // namespace

Eigenpairs leading_eigenpairs(const Operator& apply, Index size, Index count) {
  return Lanczos(apply, size).leading(count);
}

bool pays_to_form(Index size, Index width, Index count) {
  // A product with a vector runs at the speed of memory, about this much slower than a matrix
  // product.
  constexpr Index kMatrixProductGain = 8;
  return size <= kMatrixProductGain * (count + kFewestExtraSteps) * width;
}

}  // namespace localdr
