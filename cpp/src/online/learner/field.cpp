#include "online/learner/field.hpp"

#include <algorithm>
#include <cmath>

#include "online/learner/kernels.hpp"
#include "online/storage.hpp"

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
  unsolved = credit = evidence = echoes = 0;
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
  echoes = decay * echoes + (number - last_taught == 1 ? weight : 0);
  last_taught = number;

  moments.add(x, y, weight);
  unsolved += weight;
}

void Field::discount(double factor) {
  moments.discount(factor);
  errors.matrix() *= factor;
  evidence *= factor;
  echoes *= factor;
  unsolved *= factor;
}

// A likelihood would raise the ratio of errors to evidence / 2. The square root is far less sure,
// as it should be when successive samples are alike, and only independent ones add to it.
//
// Where the outputs are mostly noise, the field's own fits start with a handicap. A few lucky
// samples would otherwise decide, and with skewed noise the lucky ones are all on the low side.
void Field::mix(const Field* coarser, const Context& context) {
  const int count = coarser != nullptr ? kCandidates : kLinearCandidates;
  const double independent = std::max(0.0, evidence - echoes);
  const double sharpness = std::sqrt(evidence) + kIndependentSharpness * independent;
  const double handicap = independent > 0 ? kHandicap * independent / evidence : 0;
  shares.set_zero(kCandidates, outputs());
  for (Index i = 0; i < outputs(); ++i) {
    std::array<double, kCandidates> error{};
    for (int c = 0; c < count; ++c) error[c] = errors(c, i) + kSmallestError;
    if (coarser != nullptr) {
      const double unexplained = context.unexplained()[i];
      const double noise = coarser->variance(0, i) * unexplained * unexplained;
      // The part that all get keeps a stretch without errors, such as zeros, from proving much.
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
  const double doubt = kEchoDoubt * std::min(1.0, echoes / evidence);
  for (Index i = 0; i < outputs(); ++i) {
    const double own = shares.matrix().col(i).dot(errors.matrix().col(i)) / evidence;
    const double wider = coarser != nullptr ? coarser->variance(0, i) : 0;
    const bool is_narrower = own > 0 && own < wider;
    variance(0, i) = is_narrower ? std::pow(own, 1 - doubt) * std::pow(wider, doubt) : own;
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
  return multiply_upper(dx.data(), whitening, whitened.data());
}

void Field::add_slopes(double factor, Index first, Index count, simd::Rows out) const {
  for (const Candidate candidate : {kOneComponent, kAllComponents}) {
    add_scaled_rows(factor, shares.data(candidate) + first, slopes, candidate * outputs() + first,
                    count, out);
  }
}

double Field::usefulness(const ConstRow& inverse_output_scale) const {
  const auto loss = (1 - shares.row(kCoarse)) * inverse_output_scale;
  return moments.weight * std::sqrt((loss.square() * errors.row(kCoarse)).sum() / (evidence + 1));
}

Record Field::record() const {
  Record record;
  record.set("moments", moments.record()).set("unsolved", unsolved).set("credit", credit);
  record.set("stamp", stamp).set("errors", errors).set("evidence", evidence);
  record.set("anchor_x", anchor_x).set("anchor_y", anchor_y).set("slopes", slopes);
  record.set("whitening", packed(whitening, Triangle::kUpper));
  record.set("shares", shares).set("variance", variance);
  record.set("echoes", echoes).set("birth", birth).set("last_taught", last_taught);
  return record;
}

void Field::restore(const Record& record) {
  moments.restore(record.record("moments"));
  unsolved = non_negative(record, "unsolved");
  credit = non_negative(record, "credit");
  stamp = non_negative(record, "stamp");
  restore_non_negative(record, "errors", errors);
  evidence = non_negative(record, "evidence");
  restore_table(record, "anchor_x", anchor_x);
  restore_table(record, "anchor_y", anchor_y);
  restore_table(record, "slopes", slopes);
  restore_triangle(record, "whitening", whitening, Triangle::kUpper);
  restore_non_negative(record, "shares", shares);
  restore_non_negative(record, "variance", variance);
  echoes = non_negative(record, "echoes");
  // A field of release 0.2 is as old as can be.
  birth = record.optional_number("birth").value_or(-kLargestWeight);
  last_taught = record.integer("last_taught", 0, kLargestCount);
}

}  // namespace localdr::online
