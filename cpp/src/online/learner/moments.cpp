#include "online/learner/moments.hpp"

#include <cmath>

#include "online/scratch.hpp"

namespace localdr::online {

Moments::Moments(Index inputs, Index outputs)
    : mean_x(1, inputs), mean_y(1, outputs), xx(inputs, inputs), yx(outputs, inputs) {}

void Moments::clear() {
  weight = 0;
  for (Table* table : {&mean_x, &mean_y, &xx, &yx}) table->set_zero(table->rows(), table->cols());
}

void Moments::add(const ConstRow& x, const ConstRow& y, double sample_weight) {
  const Index p = xx.rows();
  const Index m = yx.rows();
  const double share = sample_weight / (weight + sample_weight);
  // Both factors take the root of the coefficient, which keeps xx symmetric to the bit.
  const double root = std::sqrt(share * weight);
  weight += sample_weight;

  Scratch dx(p);
  Scratch dy(m);
  dx.row() = x - mean_x.row();
  dy.row() = y - mean_y.row();
  mean_x.row() += share * dx.row();
  mean_y.row() += share * dy.row();
  dx.row() *= root;
  dy.row() *= root;
  simd::kernels().online.add_to_scatter(xx.out(), yx.out(), dx.data(), dy.data(), m, p);
}

void Moments::discount(double factor) {
  weight *= factor;
  for (Table* table : {&xx, &yx}) Row(table->data(), table->rows() * table->stride()) *= factor;
}

void Moments::flush() {
  for (Table* table : {&xx, &yx}) online::flush(*table);
  constexpr double kNegligibleMean = 1e-120;  // differences of means are squared
  for (Table* mean : {&mean_x, &mean_y}) online::flush(*mean, kNegligibleMean);
}

void Moments::archive(Archive& archive) {
  archive.non_negative("weight", weight);
  archive.value("mean_x", mean_x);
  archive.value("mean_y", mean_y);
  archive.value("yx", yx);
  archive.triangle("xx", xx, Archive::Triangle::kLower);
}

}  // namespace localdr::online
