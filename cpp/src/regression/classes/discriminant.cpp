#include "regression/classes/discriminant.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/cholesky.hpp"
#include "regression/classes/calibration.hpp"

namespace localdr {
namespace {

// Components are chosen to separate the neighbours, so their spread within classes flatters. This
// share of each score's whole variance is added to it.
constexpr double kAddedVariance = 0.05;
// Sums of these, times any sharpness, are finite.
constexpr double kFarthestClass = 1e290;

}  // namespace

RowArray ClassDistances::probabilities(Index entry, double sharpness) const {
  RowArray logits = log_priors - sharpness * distances.row(entry).array() / 2;
  logits = (logits - logits.maxCoeff()).exp();
  return logits / logits.sum();
}

void Discriminant::measure(const double* x, const Neighborhood& nearby, const Request& request,
                           ClassDistances& out) {
  out.log_distance = log_distance(nearby);
  out.classes.clear();
  places_.assign(nearby.size(), 0);
  std::vector<double> shares;
  for (Index i = 0; i < nearby.size(); ++i) {
    if (nearby.weights[i] == 0) continue;
    places_[i] =
        std::find(out.classes.begin(), out.classes.end(), set_.targets.class_of(nearby.rows[i])) -
        out.classes.begin();
    if (places_[i] == size_of(out.classes)) {
      out.classes.push_back(set_.targets.class_of(nearby.rows[i]));
      shares.push_back(0);
    }
    shares[places_[i]] += nearby.weights[i];
  }
  const RowArray priors = as_vector(shares).transpose();
  out.log_priors = priors.log();
  out.distances.setZero(size_of(request.counts), priors.size());
  if (priors.size() == 1) return;

  // Measured from the heaviest row, the neighbours keep their digits however far the query is.
  const double* anchor = set_.x.row(nearby.heaviest());
  steps_.resize(nearby.size() + 1, set_.inputs());
  for (Index i = 0; i < nearby.size(); ++i)
    set_.x_scaling.offset(set_.x.row(nearby.rows[i]), anchor, steps_.data(i));
  set_.x_scaling.offset(x, anchor, steps_.data(nearby.size()));

  // The indicators of the other classes are constant here.
  solver_.prepare_quickly(nearby, request.limit(),
                          set_.outputs() > 1 ? out.classes : std::vector<Index>());
  for (Index entry = 0; entry < out.distances.rows(); ++entry) {
    const LatentModel& model = solver_.latent_model(request.counts[entry]);
    if (entry == 0 || !solver_.nested()) whiten_offsets(model, nearby, priors);
    const Index count = std::min(request.counts[entry], offsets_.rows());
    // Later components are less sure, so this is the mean of the distances in 1 to `count` of them.
    for (Index a = 0; a < count; ++a) {
      const double share = static_cast<double>(count - a) / static_cast<double>(count);
      out.distances.row(entry).array() += share * offsets_.row(a).square().min(kFarthestClass);
    }
  }
}

// The factor is triangular, so the leading rows of the result serve every smaller count.
void Discriminant::whiten_offsets(const LatentModel& model, const Neighborhood& nearby,
                                  const RowArray& priors) {
  const Index k = model.count();
  const Index m = nearby.size();
  offsets_.set_zero(k, priors.size());
  if (k == 0) return;
  multiply_by_transpose(model.rotations, steps_, scores_);
  for (Index a = 0; a < k; ++a) {
    Row scores = scores_.row(a);
    Row means = offsets_.row(a);
    for (Index i = 0; i < m; ++i) means[places_[i]] += nearby.weights[i] * scores[i];
    means /= priors;
    for (Index i = 0; i < m; ++i)
      scores[i] = (scores[i] - means[places_[i]]) * std::sqrt(nearby.weights[i]);
    means -= std::exchange(scores[m], 0);
  }
  row_products(scores_, within_);
  for (Index a = 0; a < k; ++a) within_(a, a) += kAddedVariance * model.score_variances[a];
  if (cholesky(within_)) {
    solve_lower(within_, offsets_);
  } else {
    offsets_.resize(0, priors.size());
  }
}

}  // namespace localdr
