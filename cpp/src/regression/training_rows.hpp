#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "io/version1/archive.hpp"

namespace localdr {

/// The library's own copy of the training rows, in the original units. Rows of weight 0 are left
/// out. A moving window retires old rows without renumbering the others.
class TrainingRows {
 public:
  using MatrixMap = Eigen::Map<const Matrix>;

  TrainingRows() = default;
  /// Checks the arguments.
  TrainingRows(const MatrixView& x, const MatrixView& y, const VectorView& weights,
               const char* weights_name = "sample_weight");
  explicit TrainingRows(Reader& reader);
  void write(Writer& writer) const;

  /// Adds rows that arrived after these.
  void append(const TrainingRows& later);
  /// Retires all but the newest `count`.
  void keep_newest(std::optional<Index> count);

  /// A copy of the named rows, or of the live ones followed by `later`, numbered from 0.
  TrainingRows subset(const std::vector<Index>& rows) const;
  TrainingRows followed_by(const TrainingRows& later, std::optional<Index> newest) const;

  /// The same rows, none of them retired, with other outputs.
  TrainingRows with_outputs(const MatrixView& y) const;

  Index inputs() const { return inputs_; }
  Index outputs() const { return outputs_; }
  /// The live rows are numbered from `first()` to before `end()`.
  Index first() const { return first_; }
  Index end() const { return static_cast<Index>(weights_.size()); }
  Index size() const { return end() - first_; }
  /// The rows ever given, those of weight 0 too, and one row's place among them.
  Index arrivals() const { return arrivals_; }
  Index arrival(Index row) const { return arrival_of_[row]; }

  /// Readable up to the kernels' padding.
  const double* x(Index row) const { return x_->data() + row * inputs_; }
  const double* y(Index row) const { return y_.data() + row * outputs_; }
  double weight(Index row) const { return weights_[row]; }
  bool equal_weights() const { return equal_weights_; }

  // The live rows.
  MatrixMap x() const { return {x(first_), size(), inputs_}; }
  MatrixMap y() const { return {y(first_), size(), outputs_}; }
  Eigen::Map<const Vector> weights() const { return {weights_.data() + first_, size()}; }

 private:
  TrainingRows(Index inputs, Index outputs, Index capacity, Index arrivals);
  void add(const double* x, const double* y, double weight, Index arrival);
  void add_from(const TrainingRows& source, Index first, Index arrivals_before);

  Index inputs_ = 0;
  Index outputs_ = 0;
  Index first_ = 0;
  Index arrivals_ = 0;
  bool equal_weights_ = true;
  // Copies share it until one of them grows.
  std::shared_ptr<std::vector<double>> x_ = std::make_shared<std::vector<double>>();
  std::vector<double> y_;
  std::vector<double> weights_;
  std::vector<Index> arrival_of_;
};

}  // namespace localdr
