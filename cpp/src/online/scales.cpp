#include "online/scales.hpp"

#include <algorithm>

#include "online/storage.hpp"

namespace localdr::online {

Scales::Scales(Index inputs, const Vector& given)
    : given_(given.size() > 0),
      moments_(inputs, 0),
      average_scale_(1, inputs),
      scale_(1, inputs),
      inverse_(1, inputs) {
  if (!given_) return;
  scale_.row() = given.transpose().array();
  inverse_.row() = scale_.row().inverse();
}

double Scales::credence(const ConstRow& x) {
  const double farthest = distance(x, mean());
  far_run_ = farthest > kFarDeviations ? std::min(far_run_ + 1, kFarRun + 1) : 0;
  if (moments_.weight < kFarRun || far_run_ > kFarRun) return 1;
  const double excess = std::max(1.0, farthest / kGlitchDeviations);
  return 1 / (excess * excess);
}

void Scales::add(const ConstRow& x, double weight) {
  if (far_run_ > kFarRun && moments_.weight > kPatience) moments_.discount(kFarDiscount);
  moments_.add(x, {nullptr, 0}, weight);
  derive();
  averaged_weight_ += weight;
  average_scale_.row() += weight / averaged_weight_ * (scale() - average_scale_.row());
}

void Scales::clear() {
  moments_.clear();
  far_run_ = 0;
  start_averaging();
}

bool Scales::have_outgrown_their_past() const {
  const auto grown = (scale() > kOutgrowth * average_scale_.row()).count();
  return averaged_weight_ > kPatience && 2 * grown > (scale() > 0).count();
}

void Scales::derive() {
  if (given_ || moments_.weight == 0) return;
  for (Index j = 0; j < scale_.cols(); ++j) {
    set_scale(j, moments_.xx(j, j) / moments_.weight, scale_, inverse_);
  }
}

double Scales::distance(const ConstRow& x, const ConstRow& from) const {
  return ((x - from) * inverse()).abs().maxCoeff();
}

double Scales::total_variance(const Table& metric) const {
  if (given_) return (metric.matrix().diagonal().transpose().array() * scale().square()).sum();
  double total = 0;
  for (Index i = 0; i < metric.rows(); ++i) {
    total += 2 * dot(metric.data(i), moments_.xx.data(i), i) + metric(i, i) * moments_.xx(i, i);
  }
  return total / moments_.weight;
}

bool Scales::moves_a_constant(const ConstRow& x) const {
  return (scale() == 0 && (x - mean()).abs() >= kSmallestScale).any();
}

Record Scales::record() const {
  Record record;
  record.set("moments", moments_.record()).set("far_run", far_run_);
  record.set("average_scale", average_scale_).set("averaged_weight", averaged_weight_);
  return record;
}

void Scales::restore(const Record& record) {
  moments_.restore(record.record("moments"));
  far_run_ = record.integer("far_run", 0, kFarRun + 1);
  restore_table(record, "average_scale", average_scale_);
  averaged_weight_ = non_negative(record, "averaged_weight");
  derive();
}

}  // namespace localdr::online
