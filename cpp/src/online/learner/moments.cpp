#include "online/learner/moments.hpp"

#include <cmath>

#include "online/learner/kernels.hpp"
#include "online/scratch.hpp"
#include "online/storage.hpp"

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
  add_to_scatter(dx.data(), dy.data(), xx, yx);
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

void flush(Table& table, double negligible) {
  Row values(table.data(), table.rows() * table.stride());
  values = (values.abs() < negligible).select(0.0, values);
}

void set_scale(Index j, double variance, Table& scale, Table& inverse) {
  const double deviation = std::sqrt(variance);
  const bool varied = deviation >= kSmallestScale;
  scale(0, j) = varied ? deviation : 0;
  inverse(0, j) = varied ? 1 / deviation : 0;
}

Record Moments::record() const {
  Record record;
  record.set("weight", weight).set("mean_x", mean_x).set("mean_y", mean_y);
  record.set("yx", yx).set("xx", packed(xx));
  return record;
}

void Moments::restore(const Record& record) {
  weight = non_negative(record, "weight");
  restore_table(record, "mean_x", mean_x);
  restore_table(record, "mean_y", mean_y);
  restore_table(record, "yx", yx);
  restore_triangle(record, "xx", xx);
  // The blocks on the diagonal are kept whole.
  for (Index i = 0; i < xx.rows(); ++i) {
    for (Index j = i / simd::kPadding * simd::kPadding; j < i; ++j) xx(j, i) = xx(i, j);
  }
}

}  // namespace localdr::online
