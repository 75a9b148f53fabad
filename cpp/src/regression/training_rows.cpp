#include "regression/training_rows.hpp"

#include <algorithm>

#include "support/validation.hpp"

namespace localdr {

TrainingRows::TrainingRows(Index inputs, Index outputs, Index capacity, Index arrivals)
    : inputs_(inputs), outputs_(outputs), arrivals_(arrivals) {
  x_->reserve(capacity * inputs + simd::kPadding);
  y_.reserve(capacity * outputs);
  weights_.reserve(capacity);
  arrival_of_.reserve(capacity);
}

TrainingRows::TrainingRows(const MatrixView& x, const MatrixView& y, const VectorView& weights,
                           const char* weights_name)
    : TrainingRows(x.cols(), y.cols(), std::min(x.rows(), y.rows()), x.rows()) {
  require_training_data(x, "X");
  require_same_rows(x, y);
  require_training_data(y, "y");
  const Vector checked = checked_weights(weights, x.rows(), weights_name);
  for (Index i = 0; i < x.rows(); ++i) {
    if (checked[i] > 0) add(x.row(i).data(), y.row(i).data(), checked[i], i);
  }
}

void TrainingRows::add(const double* x, const double* y, double weight, Index arrival) {
  if (x_.use_count() > 1) x_ = std::make_shared<std::vector<double>>(*x_);
  x_->resize((end() + 1) * inputs_ + simd::kPadding);
  std::copy_n(x, inputs_, x_->begin() + end() * inputs_);
  y_.insert(y_.end(), y, y + outputs_);
  weights_.push_back(weight);
  arrival_of_.push_back(arrival);
  equal_weights_ = equal_weights_ && weight == weights_.front();
}

void TrainingRows::add_from(const TrainingRows& source, Index first, Index arrivals_before) {
  for (Index row = first; row < source.end(); ++row) {
    add(source.x(row), source.y(row), source.weight(row), arrivals_before + source.arrival(row));
  }
}

void TrainingRows::append(const TrainingRows& later) {
  add_from(later, later.first(), arrivals_);
  arrivals_ += later.arrivals_;
}

void TrainingRows::keep_newest(std::optional<Index> count) {
  if (count) first_ = std::max(first_, end() - *count);
}

TrainingRows TrainingRows::subset(const std::vector<Index>& rows) const {
  TrainingRows result(inputs_, outputs_, static_cast<Index>(rows.size()), arrivals_);
  for (const Index row : rows) result.add(x(row), y(row), weight(row), arrival(row));
  return result;
}

TrainingRows TrainingRows::followed_by(const TrainingRows& later,
                                       std::optional<Index> newest) const {
  const Index count = std::min(size() + later.size(), newest.value_or(size() + later.size()));
  const Index from_later = std::min(count, later.size());
  TrainingRows result(later.inputs_, later.outputs_, count, arrivals_ + later.arrivals_);
  result.add_from(*this, end() - (count - from_later), 0);
  result.add_from(later, later.end() - from_later, arrivals_);
  return result;
}

TrainingRows TrainingRows::with_outputs(const MatrixView& y) const {
  TrainingRows result = *this;
  result.outputs_ = y.cols();
  result.y_ = std::vector<double>(y.size());
  Eigen::Map<Matrix>(result.y_.data(), y.rows(), y.cols()) = y;
  return result;
}

void TrainingRows::write(Writer& writer) const {
  writer.matrix(x());
  writer.matrix(y());
  writer.vector(weights());
  writer.integer(arrivals_);
  for (Index row = first_; row < end(); ++row) writer.integer(arrival(row));
}

TrainingRows::TrainingRows(Reader& reader) {
  const Matrix x = reader.matrix();
  const Matrix y = reader.matrix(x.rows());
  const Vector weights = reader.vector(x.rows());
  Reader::check(x.size() > 0 && y.size() > 0 && weights.minCoeff() > 0 &&
                    x.cwiseAbs().maxCoeff() <= kLargestValue &&
                    y.cwiseAbs().maxCoeff() <= kLargestValue,
                "its training rows are empty or out of range");
  const Index arrivals = reader.integer(x.rows(), Eigen::NumTraits<Index>::highest() / 2);
  *this = TrainingRows(x.cols(), y.cols(), x.rows(), arrivals);
  for (Index i = 0; i < x.rows(); ++i) {
    add(x.row(i).data(), y.row(i).data(), weights[i],
        reader.integer(i == 0 ? 0 : arrival(i - 1) + 1, arrivals - 1));
  }
}

}  // namespace localdr
