#include "online/learner/field.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace localdr::online {
namespace {

// Added to every error, so that candidates that make none share equally.
constexpr double kSmallestError = 1e-300;

// Each linear candidate's prediction less anchor_y.
void rises(const Field& field, const Scratch& dx, double* out) {
  dot_rows(field.slopes, field.slopes.rows(), dx.data(), out);
}

}  // namespace

Field::Field(Index inputs, Index outputs)
    : moments(inputs, outputs),
      errors(kCandidates, outputs),
      anchor_x(1, inputs),
      anchor_y(1, outputs),
      slopes(kLinearCandidates * outputs, inputs),
      whitening(inputs, inputs),
      shares(kCandidates, outputs),
      variance(1, outputs) {}

void Field::restart(const ConstRow& x, const ConstRow& y, double weight, const Table& prior,
                    const ConstRow& prior_variance, const Scales& scales) {
  moments.clear();
  moments.add(x, y, weight);
  unsolved = credit = evidence = consecutive = 0;
  errors.set_zero(kCandidates, outputs());
  anchor_x.row() = x;
  anchor_y.row() = y;
  for (const Candidate candidate : {kOneComponent, kAllComponents}) {
    std::copy(prior.data(), prior.data(outputs()), slopes.data(candidate * outputs()));
  }
  whitening.set_zero(inputs(), inputs());
  whitening.matrix().diagonal() = scales.inverse().transpose() / std::sqrt(ridge(inputs()));
  variance.row() = prior_variance;
}

void Field::learn(const ConstRow& x, const ConstRow& y, const ConstRow& coarse, double weight,
                  Index number) {
  const Index m = outputs();
  Scratch dx(inputs());
  dx.row() = x - anchor_x.row();
  double rise[kLinearCandidates * kMostColumns];
  rises(*this, dx, rise);

  const double decay = std::max(0.0, 1 - weight / (kErrorMemory + moments.weight / 2));
  const auto score = [&](Candidate candidate, Index i, double error) {
    double& sum = errors(candidate, i);
    sum = decay * sum + weight * std::min(kLargestError, error * error);
  };
  for (Index i = 0; i < m; ++i) {
    const double dy = y[i] - anchor_y(0, i);
    score(kOneComponent, i, dy - rise[kOneComponent * m + i]);
    score(kAllComponents, i, dy - rise[kAllComponents * m + i]);
    score(kCoarse, i, y[i] - coarse[i]);
  }
  evidence = decay * evidence + weight;
  consecutive = decay * consecutive + (number - last_taught == 1 ? weight : 0);
  last_taught = number;

  moments.add(x, y, weight);
  unsolved += weight;
}

void Field::discount(double factor) {
  moments.discount(factor);
  errors.matrix() *= factor;
  evidence *= factor;
  consecutive *= factor;
  unsolved *= factor;
}

// A likelihood would raise the ratio of errors to evidence / 2. The square root is far less sure,
// as it should be when successive samples are alike. Independent samples raise the power further.
//
// Where the outputs are mostly noise, the field's own fits start with a handicap. A few lucky
// samples would otherwise decide, and with skewed noise the lucky ones are all on the low side.
void Field::mix(const Field* coarser, const ContextState& context) {
  const int count = coarser != nullptr ? kCandidates : kLinearCandidates;
  const double independent = std::max(0.0, evidence - consecutive);
  const double sharpness = std::sqrt(evidence) + kIndependentSharpness * independent;
  const double handicap = independent > 0 ? kHandicap * independent / evidence : 0;
  shares.set_zero(kCandidates, outputs());
  for (Index i = 0; i < outputs(); ++i) {
    std::array<double, kCandidates> error{};
    for (int c = 0; c < count; ++c) error[c] = errors(c, i) + kSmallestError;
    if (coarser != nullptr) {
      const double unexplained = context.unexplained()[i];
      const double noise = coarser->variance(0, i) * unexplained * unexplained;
      // Every candidate gets a part, or a stretch without errors, such as zeros, would decide.
      for (int c = 0; c < count; ++c) error[c] += (c == kCoarse ? 1 : 2) * handicap * noise;
    }
    const double least = *std::min_element(error.begin(), error.begin() + count);
    auto share = shares.matrix().col(i).head(count).array();
    for (int c = 0; c < count; ++c)
      share[c] = error[c] == least ? 1 : std::pow(least / error[c], sharpness);
    share /= share.sum();
  }
}

// An error on a sample that nearly repeats the last one says little about a later visit. The more
// of those there were, the closer the variance stays to that of the coarser level.
void Field::assess(const Field* coarser) {
  if (evidence == 0) return;
  const double shrinkage = kVarianceShrinkage * std::min(1.0, consecutive / evidence);
  for (Index i = 0; i < outputs(); ++i) {
    const double own = shares.matrix().col(i).dot(errors.matrix().col(i)) / evidence;
    const double wider = coarser != nullptr ? coarser->variance(0, i) : 0;
    const bool is_narrower = own > 0 && own < wider;
    variance(0, i) = is_narrower ? std::pow(own, 1 - shrinkage) * std::pow(wider, shrinkage) : own;
  }
}

void Field::predict(const Scratch& dx, const ConstRow& coarse, Scratch& out) const {
  const Index m = outputs();
  double rise[kLinearCandidates * kMostColumns];
  rises(*this, dx, rise);
  for (Index i = 0; i < m; ++i) {
    out[i] = anchor_y(0, i) + shares(kOneComponent, i) * rise[kOneComponent * m + i] +
             shares(kAllComponents, i) * rise[kAllComponents * m + i] +
             shares(kCoarse, i) * (coarse[i] - anchor_y(0, i));
  }
}

double Field::squared_mahalanobis(const Scratch& dx, Scratch& whitened) const {
  return simd::kernels().online.multiply_upper(dx.data(), whitening.in(), whitened.data(),
                                               inputs());
}

void Field::add_slopes(double factor, Index first, Index count, simd::Rows out) const {
  assert(first + count <= outputs());
  for (const Candidate candidate : {kOneComponent, kAllComponents}) {
    simd::kernels().online.add_scaled_rows(factor, shares.data(candidate) + first,
                                           slopes.in(candidate * outputs() + first), out, count,
                                           inputs());
  }
}

double Field::usefulness(const ConstRow& inverse_output_scale) const {
  const auto loss = (1 - shares.row(kCoarse)) * inverse_output_scale;
  return moments.weight * std::sqrt((loss.square() * errors.row(kCoarse)).sum() / (evidence + 1));
}

void Field::archive(Archive& archive) {
  archive.part("moments", moments);
  archive.non_negative("unsolved", unsolved);
  archive.non_negative("credit", credit);
  archive.non_negative("stamp", stamp);
  archive.integer("last_taught", last_taught);
  archive.non_negative("errors", errors);
  archive.non_negative("evidence", evidence);
  archive.non_negative("echoes", consecutive);
  archive.value("anchor_x", anchor_x);
  archive.value("anchor_y", anchor_y);
  archive.value("slopes", slopes);
  archive.triangle("whitening", whitening, Archive::Triangle::kUpper);
  archive.non_negative("shares", shares);
  archive.non_negative("variance", variance);
  if (archive.has("birth")) archive.value("birth", birth);
}

}  // namespace localdr::online
