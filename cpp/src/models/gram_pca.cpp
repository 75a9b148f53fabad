#include "models/gram_pca.hpp"

#include <algorithm>

#include "linalg/products.hpp"

namespace localdr {
namespace {

// Each leaves about nine digits: a component's share of the first one's variance, and the share of
// the output's axis that lies outside the components.
constexpr double kLeastShare = 1e-7;
constexpr double kLeastOutside = 1e-6;

}  // namespace

void GramPca::fit(const GramPls::Problem& problem, const Table& gram, Index components,
                  double y_unit) {
  problem_ = problem;
  gram_ = &gram;
  y_unit_ = y_unit;
  const Index m = problem.rows;
  workspace_.resize(2, m);
  trusted_ = !has_three_equal_weights();
  if (!trusted_) return;
  roots_.resize(1, m);
  roots_.row() = ConstRow(problem.weights, m).sqrt();
  y_.resize(problem.y->rows(), m);
  y_means_.resize(y_.rows());
  for (Index j = 0; j < y_.rows(); ++j) {
    y_means_[j] = dot(problem.weights, problem.y->data(j), m);
    y_.row(j) = (problem.y->row(j) - y_means_[j]) * roots_.row();
  }

  const auto covariance = [this](const double* in, double* out) {
    const Index size = roots_.stride();
    double* combination = workspace_.data();
    std::copy_n(in, size, combination);
    center(combination);
    multiply_elements(combination, roots_.data(), combination, size);
    multiply_by_inputs(combination, out);
    multiply_elements(out, roots_.data(), out, size);
    center(out);
    if (y_unit_ > 0) axpy(y_unit_ * y_unit_ * dot(y_.data(), in, size), y_.data(), out, size);
  };
  lanczos_.solve(covariance, m, components);
  trusted_ =
      lanczos_.has_converged() &&
      variance(components - 1) > std::max({kLeastShare * variance(0), problem.least_gain,
                                           problem.least_deviation * problem.least_deviation});
  if (trusted_) regress();
}

// Lanczos' method can miss a repeated eigenvalue. Those come from a symmetry among three or more
// rows, which must then have equal weights.
bool GramPca::has_three_equal_weights() {
  constexpr double kEqualToRounding = 1 + 1e-9;
  Row weights = workspace_.row();
  weights = ConstRow(problem_.weights, weights.size());
  std::sort(weights.begin(), weights.end());
  const Index count = weights.size() - 2;
  return (weights.head(count) > 0 && weights.tail(count) <= kEqualToRounding * weights.head(count))
      .any();
}

void GramPca::center(double* scores) const {
  axpy(-dot(roots_.data(), scores, roots_.stride()), roots_.data(), scores, roots_.stride());
}

void GramPca::multiply_by_inputs(const double* combination, double* out) {
  multiply_symmetric(*gram_, combination, out);
  const Table& leading = *problem_.leading;
  parts_.resize(1, leading.rows());
  if (leading.rows() == 0) return;
  dot_rows(leading, leading.rows(), combination, parts_.data());
  combine_rows(parts_.data(), leading, leading.rows(), out, simd::Store::kAdd);
}

void GramPca::regress() {
  const Table& scores = lanczos_.vectors();
  const Table& leading = *problem_.leading;
  multiply_by_transpose(y_, scores, slopes_);

  // The rows' inner products with the query's offset from their mean. Along the leading axes that
  // offset is taken first, since the products themselves can be far larger than their difference.
  Row products = workspace_.row();
  multiply_symmetric(*gram_, problem_.weights, products.data());
  products = ConstRow(problem_.query_products, products.size()) - products;
  if (const Index axes = leading.rows(); axes > 0) {
    dot_rows(leading, axes, problem_.weights, parts_.data());
    parts_.row() = ConstRow(problem_.query_leading, axes) - parts_.row();
    combine_rows(parts_.data(), leading, axes, products.data(), simd::Store::kAdd);
  }
  products *= roots_.row();
  center(products.data());
  query_scores_.resize(1, count());
  dot_rows(scores, count(), products.data(), query_scores_.data());
  query_scores_.row() /= lanczos_.values().row();

  Row residual = workspace_.row(1);
  residual = y_.row();
  outside_.assign(1, 1.0);
  unexplained_.assign(1, squared_norm(residual.data(), residual.size()));
  for (Index k = 0; k < count(); ++k) {
    axpy(-slopes_(0, k), scores.data(k), residual.data(), residual.size());
    outside_.push_back(outside_.back() - y_gain(k) * slopes_(0, k));
    unexplained_.push_back(squared_norm(residual.data(), residual.size()));
  }
  trusted_ = outside_.back() > kLeastOutside;
}

double GramPca::offset(Index components, Index output) const {
  return dot(slopes_.data(output), query_scores_.data(), components) / outside_[components];
}

// A row's scores are those with its fitted output. They differ from the uncorrelated ones by the
// gains times its residual, which Sherman and Morrison's formula takes out.
double GramPca::t2(Index components) const {
  const double output = offset(components, 0);
  double squares = 0;
  double along_gains = 0;
  double gains = 0;
  for (Index k = 0; k < components; ++k) {
    const double score = query_scores_(0, k) + y_gain(k) * output;
    squares += score * score;
    along_gains += score * y_gain(k);
    gains += y_gain(k) * y_gain(k);
  }
  const double residuals = unexplained_[components] / (outside_[components] * outside_[components]);
  return squares - residuals * along_gains * along_gains / (1 + residuals * gains);
}

void GramPca::slope_combination(Index components, Index output, double* out, double* leading_out) {
  factors_.resize(1, count());
  factors_.row() = slopes_.row(output) / lanczos_.values().row() / outside_[components];
  combine_rows(factors_.data(), lanczos_.vectors(), components, out);
  center(out);
  multiply_elements(out, roots_.data(), out, problem_.rows);
  dot_rows(*problem_.leading, problem_.leading->rows(), out, leading_out);
}

void GramPca::query_combination(Index components, double* out) {
  const double output = offset(components, 0);
  factors_.resize(1, count());
  for (Index k = 0; k < count(); ++k) factors_(0, k) = query_scores_(0, k) + y_gain(k) * output;
  combine_rows(factors_.data(), lanczos_.vectors(), components, out);
  center(out);
  Row(out, problem_.rows) = (Row(out, problem_.rows) + roots_.row()) * roots_.row();
}

}  // namespace localdr
