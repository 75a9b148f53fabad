#include "online/learner/scales.hpp"

#include <algorithm>
#include <cmath>

namespace localdr::online {

Scales::Scales(Index inputs, const Vector& given)
    : given_(given.size() > 0),
      moments_(inputs, 0),
      reference_(1, inputs),
      extent_(1, inputs),
      scale_(1, inputs),
      inverse_(1, inputs) {
  if (!given_) return;
  scale_.row() = given.transpose().array();
  inverse_.row() = scale_.row().inverse();
}

bool Scales::add(const ConstRow& x, double weight) {
  away_ = distance(x, mean()) > kFarDeviations ? away_ + std::min(1.0, weight) : 0;
  if (away_ > kLastingAbsence && moments_.weight > kMatureWeight) {
    moments_.discount(kMatureWeight / moments_.weight);
  }
  moments_.add(x, {nullptr, 0}, weight);
  derive();
  extent_.row() = extent_.row().max((x - mean()).abs());
  Row reference = reference_.row();
  reference = (reference > 0).select(reference, scale());
  if (2 * (scale() > kLevelGrowth * reference).count() <= (scale() > 0).count()) return false;
  reference = reference.max(scale().min(kLevelGrowth * reference));
  moments_.discount(1 / kLevelGrowth);
  derive();  // as a loaded model would, to the last bit
  return true;
}

void Scales::clear() {
  moments_.clear();
  away_ = 0;
  reference_.row() = extent_.row() = 0;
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

void Scales::archive(Archive& archive) {
  archive.part("moments", moments_);
  if (archive.is_restoring()) {
    derive();
    reference_.row() = scale();
  }
  if (!archive.has("reference")) return;
  archive.non_negative("reference", reference_);
  archive.non_negative("extent", extent_);
  archive.non_negative("away", away_);
}

}  // namespace localdr::online
