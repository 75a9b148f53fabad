// Times each hand-written solver against Eigen, at the sizes at which the library uses it.
//
// Eigen is compiled for the baseline instruction set, as it must be in a wheel, and reuses its
// solver objects. Set LOCALDR_SIMD=baseline to hold the hand-written solvers to the same set.

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <limits>
#include <utility>

#include "curves/rows/axes.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/gram_schmidt.hpp"
#include "linalg/symmetric_eigen.hpp"

using namespace localdr;
using Dense = Eigen::MatrixXd;

namespace {

constexpr int kRounds = 5;
constexpr std::clock_t kRoundTicks = CLOCKS_PER_SEC / 50;

// Each call returns one of its results, and storing that here keeps the work from being removed.
volatile double sink = 0;

// CPU time. The calls come in doubling batches, so that reading the clock costs nothing.
template <class Call>
double microseconds_per_call(Call call) {
  for (long calls = 1;; calls *= 2) {
    const std::clock_t start = std::clock();
    for (long i = 0; i < calls; ++i) sink = call();
    const std::clock_t ticks = std::clock() - start;
    if (ticks >= kRoundTicks) return 1e6 * double(ticks) / CLOCKS_PER_SEC / double(calls);
  }
}

// The best of several rounds, taken in turn.
template <class Own, class Rival>
void compare(const char* task, Index first_size, Index second_size, Own own, Rival rival) {
  double own_time = std::numeric_limits<double>::infinity();
  double rival_time = own_time;
  for (int round = 0; round < kRounds; ++round) {
    own_time = std::min(own_time, microseconds_per_call(own));
    rival_time = std::min(rival_time, microseconds_per_call(rival));
  }
  std::printf("%-34s %4td %4td %11.2f %11.2f %7.1f\n", task, first_size, second_size, own_time,
              rival_time, rival_time / own_time);
}

// The products of rows whose sizes fall off, as a neighbourhood's components do.
Dense covariance(Index n) {
  const Eigen::VectorXd sizes = Eigen::VectorXd::LinSpaced(n, 1, double(n)).cwiseInverse();
  const Dense rows = sizes.asDiagonal() * Dense::Random(n, n);
  return rows.transpose() * rows + 1e-6 * Dense::Identity(n, n);
}

void compare_cholesky(Index n, Index sides) {
  const Dense matrix = covariance(n);
  const Dense values = Dense::Random(n, sides);
  const Table matrix_table(matrix);
  const Table values_table(values);
  Table lower;
  Table inverse;
  Table solved;
  Eigen::LLT<Dense> llt(n);
  Dense solution;
  const auto own = [&] {
    lower = matrix_table;
    cholesky(lower);
    if (sides > 0) {
      invert_lower(lower, inverse);
      multiply(inverse, values_table, solved);
    }
    return lower(n - 1, n - 1);
  };
  compare("Cholesky: rows, right-hand sides", n, sides, own, [&] {
    llt.compute(matrix);
    solution = values;
    llt.matrixL().solveInPlace(solution);
    return llt.matrixLLT()(n - 1, n - 1);
  });
}

// Both give the orthonormal rows and the map to them from the old ones.
void compare_orthonormalizing(Index count, Index length) {
  const Dense columns = Dense::Random(length, count);
  const Table rows(columns.transpose());
  Table basis;
  Table transform;
  Eigen::HouseholderQR<Dense> qr(length, count);
  Dense q;
  Dense inverse;
  const auto own = [&] {
    basis = rows;
    orthonormalize(basis, 0, transform);
    return basis(0, 0);
  };
  compare("Gram-Schmidt: rows, columns", count, length, own, [&] {
    qr.compute(columns);
    q.setIdentity(length, count);
    q.applyOnTheLeft(qr.householderQ());
    inverse.setIdentity(count, count);
    qr.matrixQR().topRows(count).triangularView<Eigen::Upper>().solveInPlace(inverse);
    return q(0, 0) + inverse(0, 0);
  });
}

void compare_eigenpairs(Index n, Index count) {
  const Dense matrix = covariance(n);
  const Table table(matrix);
  Table work;
  SymmetricEigen leading;
  Eigen::SelfAdjointEigenSolver<Dense> whole(n);
  const auto own = [&] {
    work = table;
    leading.solve(work, count);
    return leading.value(0);
  };
  compare("Eigenpairs: rows, vectors", n, count, own,
          [&] { return whole.compute(matrix).eigenvalues()[n - 1]; });
}

// Eigen is given the matrix of products, and Lanczos' method only the rows.
void compare_axes(Index n, Index count) {
  const curves::Cloud cloud(Table(Dense::Random(n, n)), Vector::Ones(n));
  const Dense points = cloud.points.matrix();
  const Dense products = points.transpose() * points;
  Eigen::SelfAdjointEigenSolver<Dense> whole(n);
  const auto own = [&] { return curves::principal_axes(cloud, count).variances[0]; };
  compare("Lanczos: rows and columns, axes", n, count, own,
          [&] { return whole.compute(products).eigenvalues()[n - 1]; });
}

}  // namespace

int main() {
  using Sizes = std::initializer_list<std::pair<Index, Index>>;
  std::printf("%-44s %11s %11s %7s\n", simd::kernels().name, "own, us", "Eigen, us", "ratio");
  // Each EM step of factor analysis solves for every column. Each fit factors its columns once.
  for (const auto& [n, sides] : Sizes{{2, 10}, {5, 20}, {10, 100}, {20, 0}, {100, 0}})
    compare_cholesky(n, sides);
  // Joint PCA has a row for each output. The whitening of scores has one for each component.
  for (const auto& [count, length] : Sizes{{1, 20}, {3, 100}, {5, 50}, {20, 200}})
    compare_orthonormalizing(count, length);
  // PLS with several outputs, local principal components, and then the whole of a metric matrix.
  for (const auto& [n, count] :
       Sizes{{3, 1}, {10, 3}, {50, 5}, {100, 10}, {300, 20}, {100, 100}, {500, 500}})
    compare_eigenpairs(n, count);
  // The start of a curve, and the axes in which it is sought.
  for (const auto& [n, count] : Sizes{{500, 1}, {1000, 32}}) compare_axes(n, count);
}
