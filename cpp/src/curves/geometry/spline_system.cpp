#include "curves/geometry/spline_system.hpp"

#include <cmath>
#include <limits>
#include <vector>

namespace localdr::curves {
namespace {

// Each part keeps sums of its own, so this bounds both the threads and the memory.
constexpr Index kMostParts = 32;

// Bᵀ W X, and Bᵀ W B as element (k, a) = Σ w · Bₖ · Bₖ₊ₐ.
struct Sums {
  Table points;
  Table products;
};

Sums sum_rows(const Cloud& cloud, const Vector& index, const Basis& basis, Index begin, Index end) {
  Sums sums{Table(basis.size(), cloud.cols()), Table(basis.size(), 4)};
  std::array<simd::Size, kCachedRows> first{};
  std::array<double, 4 * kCachedRows> factors{};
  for (; begin < end; begin += kCachedRows) {
    checkpoint();
    const Index count = std::min(kCachedRows, end - begin);
    for (Index i = 0; i < count; ++i) {
      const auto [k, values] = basis.at(index[begin + i]);
      first[i] = k;
      double* products = sums.products.data(k);
      for (Index a = 0; a < 4; ++a) {
        const double factor = cloud.weights[begin + i] * values[a];
        factors[4 * i + a] = factor;
        for (Index b = a; b < 4; ++b) products[a * padded(4) + b - a] += factor * values[b];
      }
    }
    simd::kernels().curves.add_to_spline_sums(cloud.points.in(begin), first.data(), factors.data(),
                                              count, cloud.cols(), sums.points.out());
  }
  return sums;
}

// The parts are added in order, so the result does not depend on the threads.
Sums sum_all_rows(const Cloud& cloud, const Vector& index, const Basis& basis, Job& job) {
  const Index chunk = std::max({rows_per_chunk(cloud.cols()), 4 * basis.size(),
                                (cloud.rows() + kMostParts - 1) / kMostParts});
  std::vector<Sums> parts((cloud.rows() + chunk - 1) / chunk);
  parallel_for(job, cloud.rows(), chunk, [&] {
    return [&](Index begin, Index end) {
      parts[begin / chunk] = sum_rows(cloud, index, basis, begin, end);
    };
  });
  for (std::size_t k = 1; k < parts.size(); ++k) {
    parts[0].points.matrix() += parts[k].points.matrix();
    parts[0].products.matrix() += parts[k].products.matrix();
  }
  return std::move(parts[0]);
}

// Bᵀ W B times a vector.
Vector times(const Table& products, const Vector& x) {
  Vector result = Vector::Zero(x.size());
  for (Index k = 0; k < x.size(); ++k) {
    for (Index a = 0; a < 4 && k + a < x.size(); ++a) {
      result[k] += products(k, a) * x[k + a];
      if (a > 0) result[k + a] += products(k, a) * x[k];
    }
  }
  return result;
}

}  // namespace

SplineSystem::SplineSystem(const Cloud& cloud, const Vector& index, const Basis& basis, bool closed,
                           Job& job)
    : functions_(basis.size()),
      closed_(closed),
      unknowns_(closed ? basis.intervals() : basis.size()),
      gram_(unknowns_, closed ? 6 : 3),
      penalty_(gram_),
      factors_(gram_),
      inverse_(gram_),
      factored_stiffness_(std::numeric_limits<double>::infinity()),
      right_side_(unknowns_, cloud.cols()),
      line_{Table(functions_, cloud.cols()), cloud.variance} {
  Sums sums = sum_all_rows(cloud, index, basis, job);
  if (!closed) remove_line(sums.products, sums.points);
  for (Index k = 0; k < functions_; ++k) {
    right_side_.row(slot(k)) += sums.points.row(k);
    for (Index a = 0; a < 4 && k + a < functions_; ++a) {
      gram_.add(slot(k), slot(k + a), sums.products(k, a));
      if (a > 0) gram_.add(slot(k + a), slot(k), sums.products(k, a));
    }
  }
  constexpr std::array<double, 3> kSecondDifference = {1, -2, 1};
  for (Index k = 0; k < (closed ? unknowns_ : unknowns_ - 2); ++k) {
    for (Index a = 0; a < 3; ++a) {
      for (Index b = 0; b < 3; ++b) {
        penalty_.add(slot(k + a), slot(k + b), kSecondDifference[a] * kSecondDifference[b]);
      }
    }
  }
}

// A closed spline's last functions are its first again. Numbering the ring from both sides at
// once, 0 2 4 … 5 3 1, keeps neighbours close, so that its matrix is banded too.
Index SplineSystem::slot(Index function) const {
  if (!closed_) return function;
  const Index k = function % unknowns_;
  return 2 * k < unknowns_ ? 2 * k : 2 * (unknowns_ - k) - 1;
}

// Coefficients in arithmetic progression give a straight line, so the sums hold the regression.
void SplineSystem::remove_line(const Table& products, Table& sums) {
  const Vector masses = times(products, Vector::Ones(functions_));
  Vector ramp = Vector::LinSpaced(functions_, 0, static_cast<double>(functions_ - 1));
  ramp.array() -= mean(ramp, masses);
  const Vector moments = times(products, ramp);
  const double spread = dot(ramp.data(), moments.data(), functions_);
  // With less, in squared intervals, the index is constant up to rounding.
  constexpr double kLeastSpread = 1e-13;
  if (spread <= kLeastSpread) return;

  Table slope(1, sums.cols());
  combine_rows(ramp.data(), sums, functions_, slope.data());
  slope.row() /= spread;
  for (Index k = 0; k < functions_; ++k) {
    line_.coefficients.row(k) = ramp[k] * slope.row();
    sums.row(k) -= moments[k] * slope.row();
  }
  line_.error = std::max(0.0, line_.error - spread * squared_norm(slope.data(), slope.cols()));
}

Range SplineSystem::stiffness_range() const {
  // With K coefficients the data weigh about 1 / K on each, and the gentlest bend costs about
  // 500 λ / K⁴. So λ runs from a tiny share of 1 / K to a multiple of K³.
  constexpr double kLoosest = 1e-7;
  constexpr double kStiffest = 10;
  const auto count = static_cast<double>(unknowns_);
  const double cube = count * count * count;
  // A distant row makes one element huge. Its rounding must stay below the penalty on a bend across
  // the empty intervals between, which is about λ / K³.
  constexpr double kRounding = 1e-14;
  double largest = 0;
  for (Index k = 0; k < unknowns_; ++k) largest = std::max(largest, gram_(k, k));
  const double least = std::max(kLoosest / count, kRounding * largest * cube);
  return {std::log(least), std::log(kStiffest * std::max(cube, least))};
}

void SplineSystem::factor(double stiffness) {
  if (stiffness != factored_stiffness_) factors_.factor_sum(gram_, std::exp(stiffness), penalty_);
  factored_stiffness_ = stiffness;
}

double SplineSystem::df(double stiffness) {
  factor(stiffness);
  factors_.invert_band(inverse_);
  return gram_.trace_of_product(inverse_);
}

SplineSystem::Solution SplineSystem::solve(double stiffness) {
  checkpoint();
  factor(stiffness);
  Table bend = right_side_;
  factors_.solve(bend);
  const double explained = 2 * dot(bend.data(), right_side_.data(), unknowns_ * bend.stride()) -
                           gram_.quadratic_form(bend);
  Solution solution{line_.coefficients, std::max(0.0, line_.error - explained)};
  for (Index k = 0; k < functions_; ++k) solution.coefficients.row(k) += bend.row(slot(k));
  return solution;
}

}  // namespace localdr::curves
