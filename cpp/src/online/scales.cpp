#include "online/scales.hpp"

#include <algorithm>
#include <cmath>

#include "online/storage.hpp"

namespace localdr::online {
namespace {

double inverse(double scale) { return scale >= kSmallestScale ? 1 / scale : 0; }

}  // namespace

Scales::Scales(Index inputs, Index outputs, const Vector& given)
    : given_(given.size() > 0),
      moments_(inputs, outputs),
      output_variance_(1, outputs),
      input_(1, inputs),
      inverse_input_(1, inputs),
      inverse_output_(1, outputs) {
  if (!given_) return;
  input_.row() = given.transpose().array();
  inverse_input_.row() = input_.row().inverse();
}

void Scales::add(const ConstRow& x, const ConstRow& y, double weight) {
  const double share = weight / (moments_.weight + weight);
  output_variance_.row() += share * (y - moments_.mean_y.row()).square();
  output_variance_.row() *= 1 - share;
  moments_.add(x, y, weight);
  derive();
}

void Scales::clear() {
  moments_.clear();
  output_variance_.row() = 0;
  far_run_ = 0;
}

double Scales::watch(const ConstRow& x, const ConstRow& y) {
  const double farthest = input_distance(x, input_mean());
  far_run_ = farthest > kFarDeviations ? std::min(far_run_ + 1, kFarRun + 1) : 0;
  if (moments_.weight < kFarRun) return 1;
  const double excess = std::max({1.0, output_distance(y) / kOutputGlitchDeviations,
                                  far_run_ > kFarRun ? 0 : farthest / kGlitchDeviations});
  return 1 / (excess * excess);
}

void Scales::restart_if_left() {
  if (far_run_ > kFarRun && moments_.weight > kPatience) moments_.discount(kFarDiscount);
}

void Scales::derive() {
  for (Index i = 0; i < inverse_output_.cols(); ++i) {
    inverse_output_(0, i) = inverse(std::sqrt(output_variance_(0, i)));
  }
  if (given_ || moments_.weight == 0) return;
  for (Index j = 0; j < input_.cols(); ++j) {
    const double scale = std::sqrt(moments_.xx(j, j) / moments_.weight);
    input_(0, j) = scale >= kSmallestScale ? scale : 0;
    inverse_input_(0, j) = inverse(scale);
  }
}

double Scales::input_distance(const ConstRow& x, const ConstRow& from) const {
  return ((x - from) * inverse_input()).abs().maxCoeff();
}

double Scales::output_distance(const ConstRow& y) const {
  return ((y - output_mean()) * inverse_output()).abs().maxCoeff();
}

double Scales::total_variance(const Table& metric) const {
  if (given_) return (metric.matrix().diagonal().transpose().array() * input().square()).sum();
  double total = 0;
  for (Index i = 0; i < metric.rows(); ++i) {
    total += 2 * dot(metric.data(i), moments_.xx.data(i), i) + metric(i, i) * moments_.xx(i, i);
  }
  return total / moments_.weight;
}

bool Scales::moves_a_constant(const ConstRow& x) const {
  return (input() == 0 && (x - moments_.mean_x.row()).abs() >= kSmallestScale).any();
}

Record Scales::record() const {
  Record record;
  record.set("moments", moments_.record()).set("output_variance", output_variance_);
  record.set("far_run", far_run_);
  return record;
}

void Scales::restore(const Record& record) {
  moments_.restore(record.record("moments"));
  restore_table(record, "output_variance", output_variance_);
  far_run_ = record.integer("far_run", 0, kFarRun + 1);
  derive();
}

}  // namespace localdr::online
