#include "models/gram_pls.hpp"

#include <cmath>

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

}  // namespace

void GramPls::start(const Problem& problem) {
  problem_ = problem;
  const Index m = problem.rows;
  scores_.resize(1, m);
  scores_.row() = ConstRow(problem.weights, m).sqrt();
  const double mean = dot(problem.weights, problem.y, m);
  residual_.resize(1, m);
  residual_.row() = (ConstRow(problem.y, m) - mean) * scores_.row();
  query_scores_.assign(1, 1.0);
  slopes_.assign(1, mean);
  recipe_.clear();
  y_length_ = std::sqrt(squared_norm(residual_.data(), residual_.stride()));
  residual_length_ = y_length_;
  cleaned_length_ = y_length_;
  ended_ = false;
  trusted_ = true;
}

bool GramPls::propose() {
  if (ended_ || residual_length_ <= kConvergedShare * y_length_) return false;
  combinations_.resize(count() + 1, problem_.rows);
  multiply_elements(residual_.data(), scores_.data(), combinations_.data(count()), problem_.rows);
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

void GramPls::accept(const double* product) {
  const Index m = problem_.rows;
  const Index k = count() + 1;
  double squared_direction = dot(combination(), product, m);
  double query_score = dot(combination(), problem_.query_products, m);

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

  const double slope = dot(score, residual_.data(), scores_.stride());
  ended_ = std::abs(slope) <= kConvergedShare * y_length_;
  if (ended_) return;
  axpy(-slope, score, residual_.data(), scores_.stride());
  residual_length_ = std::sqrt(squared_norm(residual_.data(), residual_.stride()));
  if (residual_length_ < kShrinkBeforeCleaning * cleaned_length_) {
    remove_scores(residual_.data(), k + 1);
    cleaned_length_ = residual_length_;
  }
  slopes_.push_back(slope);
  query_scores_.push_back(query_score / length);
}

double GramPls::prediction(Index components) const {
  double total = 0;
  for (Index k = 0; k <= components; ++k) total += slopes_[k] * query_scores_[k];
  return total;
}

double GramPls::t2(Index components) const {
  double total = 0;
  for (Index k = 1; k <= components; ++k) total += query_scores_[k] * query_scores_[k];
  return total;
}

void GramPls::slope_combination(Index components, double* out, double* leading_out) {
  overlaps_ = slopes_;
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
