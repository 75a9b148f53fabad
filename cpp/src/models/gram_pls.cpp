#include "models/gram_pls.hpp"

#include <cmath>

#include "linalg/products.hpp"
#include "models/pls_direction.hpp"

namespace localdr {
namespace {

// The residual keeps rounding error from when it was longer. Once it has shrunk this much, the
// scores are removed from it again.
constexpr double kShrinkBeforeCleaning = 0.1;

// The recipe of score k says how it was made from K v: it holds the k overlaps with the earlier
// scores that were removed, and then the length that was divided out. The recipes of scores 1, 2,
// and so on lie one after another.
Index recipe_start(Index k) { return k * (k + 1) / 2 - 1; }

double length_of(const Table& table) {
  return std::sqrt(squared_norm(table.data(), table.rows() * table.stride()));
}

}  // namespace

void GramPls::start(const Problem& problem) {
  problem_ = problem;
  const Index m = problem.rows;
  scores_.resize(1, m);
  scores_.row() = ConstRow(problem.weights, m).sqrt();
  residuals_.resize(problem.y->rows(), m);
  slopes_.resize(outputs());
  varies_.resize(outputs());
  for (Index j = 0; j < outputs(); ++j) {
    slopes_[j] = dot(problem.weights, problem.y->data(j), m);
    residuals_.row(j) = (problem.y->row(j) - slopes_[j]) * scores_.row();
    varies_[j] = squared_norm(residuals_.data(j), residuals_.stride()) > 0 ? 1 : 0;
  }
  query_scores_.assign(1, 1.0);
  recipe_.clear();
  y_length_ = length_of(residuals_);
  residual_length_ = y_length_;
  cleaned_length_ = y_length_;
  ended_ = false;
  trusted_ = true;
}

bool GramPls::propose() {
  if (ended_ || residual_length_ <= kConvergedShare * y_length_) return false;
  combinations_.resize(count() + outputs(), problem_.rows);
  for (Index j = 0; j < outputs(); ++j) {
    multiply_elements(residuals_.data(j), scores_.data(), combinations_.data(count() + j),
                      problem_.rows);
  }
  return true;
}

// Subtracts the parts of `vector` along the accepted scores, and leaves minus their sizes in
// `overlaps_`.
void GramPls::remove_scores(double* vector, Index accepted) {
  overlaps_.resize(accepted);
  dot_rows(scores_, accepted, vector, overlaps_.data());
  for (double& overlap : overlaps_) overlap = -overlap;
  combine_rows(overlaps_.data(), scores_, accepted, vector, simd::Store::kAdd);
}

// The direction is the blend of the outputs' own that covaries most with them all. Leaves its
// combination in place of the first proposal, and returns its product with K.
const double* GramPls::blend_proposals(const Table& products, Index first) {
  if (outputs() == 1) return products.data(first);
  const RowRange proposals = rows_of(combinations_, count(), outputs());
  multiply_by_transpose(*problem_.leading, proposals, proposed_parts_);
  multiply_transpose_by(proposed_parts_, proposed_parts_, covariances_);
  for (Index i = 0; i < outputs(); ++i) {
    for (Index j = 0; j <= i; ++j) {
      covariances_(i, j) += dot(proposal(i), products.data(first + j), products.stride());
      covariances_(j, i) = covariances_(i, j);
    }
  }
  eigen_.solve(covariances_, 1);
  multiply(eigen_.vectors(), proposals, blended_);
  combinations_.row(count()) = blended_.row();
  multiply(eigen_.vectors(), rows_of(products, first, outputs()), blended_);
  return blended_.data();
}

void GramPls::accept(const Table& products, Index first) {
  const Index m = problem_.rows;
  const Index k = count() + 1;
  const double* product = blend_proposals(products, first);
  double squared_direction = dot(proposal(0), product, padded(m));
  double query_score = dot(proposal(0), problem_.query_products, padded(m));

  scores_.resize(k + 1, m);
  double* score = scores_.data(k);
  leading_parts_.resize(k, problem_.leading->rows());
  if (const Index axes = leading_parts_.cols(); axes > 0) {
    double* part = leading_parts_.data(k - 1);
    dot_rows(*problem_.leading, axes, combinations_.data(k - 1), part);
    squared_direction += squared_norm(part, axes);
    query_score += dot(part, problem_.query_leading, axes);
    std::copy_n(product, scores_.stride(), score);
    combine_rows(part, *problem_.leading, axes, score, simd::Store::kAdd);
    product = score;
  }
  multiply_elements(product, scores_.data(), score, m);
  recipe_.resize(recipe_start(k + 1), 0.0);
  double* recipe = recipe_.data() + recipe_start(k);
  const auto remove_score = [&](Index j) {
    recipe[j] = dot(scores_.data(j), score, scores_.stride());
    axpy(-recipe[j], scores_.data(j), score, scores_.stride());
  };
  // In exact arithmetic only the last score and the mean, which is row 0, overlap with the new
  // score. They cancel much of it, so a full pass follows for what rounding left.
  if (k > 1) remove_score(k - 1);
  remove_score(0);
  remove_scores(score, k);
  for (Index j = 0; j < k; ++j) {
    recipe[j] -= overlaps_[j];
    query_score -= recipe[j] * query_scores_[j];
  }
  const double length = std::sqrt(squared_norm(score, scores_.stride()));
  recipe[k] = length;
  trusted_ = length > problem_.least_gain * residual_length_ &&
             length > problem_.least_deviation * std::sqrt(squared_direction);
  ended_ = !trusted_;
  if (ended_) return;
  scores_.row(k) *= 1 / length;
  regress_on(score, query_score / length);
}

void GramPls::regress_on(const double* score, double query_score) {
  const Index k = count() + 1;
  slopes_.resize((k + 1) * outputs());
  double* slopes = &slopes_[k * outputs()];
  double explained = 0;
  for (Index j = 0; j < outputs(); ++j) {
    slopes[j] = dot(score, residuals_.data(j), residuals_.stride());
    axpy(-slopes[j], score, residuals_.data(j), residuals_.stride());
    explained += slopes[j] * slopes[j];
  }
  ended_ = std::sqrt(explained) <= kConvergedShare * y_length_;
  if (ended_) return;
  query_scores_.push_back(query_score);
  residual_length_ = length_of(residuals_);
  if (residual_length_ >= kShrinkBeforeCleaning * cleaned_length_) return;
  for (Index j = 0; j < outputs(); ++j) remove_scores(residuals_.data(j), k + 1);
  cleaned_length_ = residual_length_;
}

double GramPls::prediction(Index components, Index output) const {
  double total = 0;
  for (Index k = 0; k <= components; ++k)
    total += slopes_[k * outputs() + output] * query_scores_[k];
  return total;
}

double GramPls::t2(Index components) const {
  double total = 0;
  for (Index k = 1; k <= components; ++k) total += query_scores_[k] * query_scores_[k];
  return total;
}

void GramPls::slope_combination(Index components, Index output, double* out, double* leading_out) {
  overlaps_.resize(components + 1);
  for (Index k = 0; k <= components; ++k) overlaps_[k] = slopes_[k * outputs() + output];
  for (Index k = components; k > 0; --k) {
    const double* recipe = recipe_.data() + recipe_start(k);
    overlaps_[k] /= recipe[k];
    for (Index j = 1; j < k; ++j) overlaps_[j] -= recipe[j] * overlaps_[k];
  }
  combinations_.resize(count(), problem_.rows);
  combine_rows(overlaps_.data() + 1, combinations_, components, out);
  leading_parts_.resize(count(), problem_.leading->rows());
  combine_rows(overlaps_.data() + 1, leading_parts_, components, leading_out);
}

void GramPls::query_combination(Index components, double* out) const {
  combine_rows(query_scores_.data(), scores_, components + 1, out);
  Row(out, problem_.rows) *= scores_.row(0);
}

}  // namespace localdr
