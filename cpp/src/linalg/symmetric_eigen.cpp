// Householder reduction, then implicit QR steps with Wilkinson's shift. The reduction leaves the
// large eigenvalues near the last row, where QR converges first, so few steps are needed. The
// rotations are recorded and applied only to the vectors that are asked for.

#include "linalg/symmetric_eigen.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/job.hpp"

namespace localdr {
namespace {

// The matrix is scaled to a largest element of 1, so this is absolute.
constexpr double kNegligible = std::numeric_limits<double>::epsilon() / 2;
// Two or three steps find an eigenvalue. The limit ends the loop on a matrix that is not finite.
constexpr int kMostSteps = 60;
// These first steps shift by the larger eigenvalue of the last 2 × 2 block, not the nearer one,
// which steers the search to the top of the spectrum.
constexpr int kHighSteps = 3;
// Smaller matrices are solved whole sooner than a split is found.
constexpr Index kFewestRowsToSplit = 32;
// With fewer rows than this for each wanted vector, too little splits off to pay for the search.
constexpr Index kFewestRowsPerVector = 3;
// Above this size one row's work is long enough to look for a cancellation.
constexpr Index kLongRow = 256;

Row stored_part(Table& matrix, Index i) { return {matrix.data(i), padded(i + 1)}; }

}  // namespace

void SymmetricEigen::solve(Table& matrix, Index count) {
  const Index n = matrix.rows();
  double scale = std::numeric_limits<double>::min();
  for (Index i = 0; i < n; ++i) scale = std::max(scale, stored_part(matrix, i).abs().maxCoeff());
  for (Index i = 0; i < n; ++i) stored_part(matrix, i) *= 1 / scale;

  tridiagonalize(matrix);
  reflect_vectors(matrix, solve_reduced(count, scale));
}

void SymmetricEigen::solve_tridiagonal(const std::vector<double>& diagonal,
                                       const std::vector<double>& coupling, Index count) {
  const Index n = size_of(diagonal);
  diagonal_.assign(diagonal.rbegin(), diagonal.rend());
  coupling_.assign(coupling.rend() - (n - 1), coupling.rend());
  coupling_.push_back(0);
  Row on(diagonal_.data(), n);
  Row beside(coupling_.data(), n);
  const double scale =
      std::max(on.abs().max(beside.abs()).maxCoeff(), std::numeric_limits<double>::min());
  on *= 1 / scale;
  beside *= 1 / scale;
  work_.resize(1, n);
  solve_reduced(count, scale);
  vectors_.matrix().rowwise().reverseInPlace();
}

// Leaves in row i the vector v of its reflection I − v vᵀ.
void SymmetricEigen::tridiagonalize(Table& matrix) {
  const Index n = matrix.rows();
  diagonal_.assign(n, 0.0);
  coupling_.assign(n, 0.0);
  work_.resize(1, n);
  double* w = work_.data();
  for (Index i = n - 1; i >= 0; --i) {
    double* v = matrix.data(i);
    diagonal_[i] = v[i];
    std::fill(v + i, v + padded(i + 1), 0.0);
    const double norm = std::sqrt(squared_norm(v, i));
    if (norm <= kNegligible * kNegligible) {
      std::fill(v, v + i, 0.0);
      continue;
    }
    coupling_[i - 1] = -std::copysign(norm, v[i - 1]);
    v[i - 1] -= coupling_[i - 1];
    Row(v, i) *= 1 / std::sqrt(norm * std::abs(v[i - 1]));
    simd::kernels().symmetric.multiply(matrix.in(), v, w, i);
    axpy(-dot(v, w, i) / 2, v, w, i);
    simd::kernels().symmetric.subtract_outers(matrix.out(), v, w, i);
    if (i > kLongRow) checkpoint();
  }
}

// The pivots of bound·I − T, of which as many are negative as there are eigenvalues above `bound`.
Index SymmetricEigen::count_above(double bound) {
  double* pivots = work_.data();
  Index above = 0;
  for (Index i = 0; i < work_.cols(); ++i) {
    pivots[i] = bound - diagonal_[i];
    if (i > 0) pivots[i] -= coupling_[i - 1] * coupling_[i - 1] / pivots[i - 1];
    if (pivots[i] > kNegligible * kNegligible) continue;
    pivots[i] = std::min(pivots[i], -kNegligible * kNegligible);
    ++above;
  }
  return above;
}

// Returns the first row in which a wanted eigenvector is not negligible. Bisection finds a bound
// just below the wanted eigenvalues. Wherever its pivots are positive, their vectors shrink from
// each row to the one before by a factor of at least pivot / coupling.
Index SymmetricEigen::split_off_unused_rows(Index count) {
  const Index n = work_.cols();
  if (n < kFewestRowsToSplit || kFewestRowsPerVector * count > n) return 0;
  double low = kNegligible;
  auto high = static_cast<double>(n);
  while (high > 2 * low) {
    const double middle = std::sqrt(low * high);
    if (count_above(middle) >= count) {
      low = middle;
    } else {
      high = middle;
    }
  }
  if (count_above(low) < count) return 0;

  const double* pivots = work_.data();
  const Index first_negative =
      std::find_if(pivots, pivots + n, [](double pivot) { return pivot < 0; }) - pivots;
  double size = 1;
  for (Index row = first_negative - 1; row >= 0; --row) {
    size *= std::abs(coupling_[row]) / pivots[row];
    if (size > kNegligible) continue;
    coupling_[row] = 0;
    return row + 1;
  }
  return 0;
}

void SymmetricEigen::converge(Index first, Index count) {
  rotations_.clear();
  found_.clear();
  for (Index last = size_of(diagonal_) - 1; last >= first; --last) {
    for (int step = 0; step < kMostSteps; ++step) {
      if (last == 0 || std::abs(coupling_[last - 1]) <= kNegligible) break;
      qr_step(last, step < kHighSteps);
    }
    const auto smaller = [&](Index row) { return diagonal_[row] < diagonal_[last]; };
    found_.insert(std::find_if(found_.begin(), found_.end(), smaller), last);
    if (count > 0 && size_of(found_) >= count &&
        rest_is_below(last, diagonal_[found_[count - 1]] + kNegligible)) {
      return;
    }
  }
}

// Chases one bulge down the unreduced block that ends at `last`.
void SymmetricEigen::qr_step(Index last, bool aim_high) {
  double* d = diagonal_.data();
  double* e = coupling_.data();
  Index first = last - 1;
  while (first > 0 && std::abs(e[first - 1]) > kNegligible) --first;

  const double half_gap = (d[last - 1] - d[last]) / 2;
  const double square = e[last - 1] * e[last - 1];
  const double root = std::sqrt(half_gap * half_gap + square);
  const double shift = aim_high ? d[last] + half_gap + root
                                : d[last] - square / (half_gap + std::copysign(root, half_gap));
  double x = d[first] - shift;
  double bulge = e[first];
  for (Index i = first; i < last; ++i) {
    const double radius = std::sqrt(x * x + bulge * bulge);
    const double c = radius > 0 ? x / radius : 1;
    const double s = radius > 0 ? bulge / radius : 0;
    rotations_.push_back({i, c, s});
    if (i > first) e[i - 1] = radius;
    const double mixed = s * (d[i + 1] - d[i]) + 2 * c * e[i];
    d[i] += s * mixed;
    d[i + 1] -= s * mixed;
    e[i] = c * mixed - e[i];
    x = e[i];
    if (i + 1 < last) {
      bulge = s * e[i + 1];
      e[i + 1] *= c;
    }
  }
}

// The rows above `last` have no eigenvalue over `bound` if bound·I − T has only positive pivots.
bool SymmetricEigen::rest_is_below(Index last, double bound) const {
  double pivot = 1;
  for (Index i = last - 1; i >= 0; --i) {
    const double coupling = i == last - 1 ? 0 : coupling_[i];
    pivot = bound - diagonal_[i] - coupling * coupling / pivot;
    if (pivot <= 0) return false;
  }
  return true;
}

// Finds the values and vectors of the tridiagonal matrix, and returns the vectors' first row in
// use.
Index SymmetricEigen::solve_reduced(Index count, double scale) {
  const Index n = size_of(diagonal_);
  const Index first = split_off_unused_rows(count);
  converge(first, count);
  values_.resize(1, count);
  for (Index i = 0; i < count; ++i) values_(0, i) = diagonal_[found_[i]] * scale;

  work_.set_zero(n, count);
  for (Index j = 0; j < count; ++j) work_(found_[j], j) = 1;
  for (auto rotation = rotations_.rbegin(); rotation != rotations_.rend(); ++rotation) {
    const auto [row, c, s] = *rotation;
    double* upper = work_.data(row);
    double* lower = work_.data(row + 1);
    for (Index j = 0; j < count; ++j) {
      const double above = upper[j];
      upper[j] = c * above - s * lower[j];
      lower[j] = s * above + c * lower[j];
    }
  }

  vectors_.resize(count, n);
  vectors_.matrix() = work_.matrix().transpose();
  return first;
}

void SymmetricEigen::reflect_vectors(const Table& reflectors, Index first) {
  const Index n = reflectors.rows();
  const Index count = vectors_.rows();
  const simd::LinearKernels& linear = simd::kernels().linear;
  for (Index i = first + 1; i < n; ++i) {
    linear.multiply_transposed(reflectors.in(i), vectors_.in(), work_.out(), 1, count, i);
    linear.subtract_outer(vectors_.out(), work_.data(), reflectors.data(i), count, i);
    if (i > kLongRow) checkpoint();
  }
}

}  // namespace localdr
