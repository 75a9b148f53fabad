#include "regression/rows/samples.hpp"

#include <algorithm>

#include "support/validation.hpp"

namespace localdr {

Samples::Samples(Index inputs, Index outputs, Index capacity)
    : x(inputs, capacity), y(outputs, capacity) {}

Samples::Samples(const MatrixView& X, const MatrixView& Y, const VectorView& sample_weight,
                 const IndexVector& given_groups)
    : Samples(X.cols(), Y.cols(), std::min(X.rows(), Y.rows())) {
  require_training_data(X, "X");
  require_same_rows(X, Y);
  require_training_data(Y, "y");
  given = X.rows();
  const Vector checked = checked_weights(sample_weight, given, "sample_weight");
  require(given_groups.size() == 0 || given_groups.size() == given,
          "groups must have one entry for each of the ", given, " rows, got ", given_groups.size());
  for (Index i = 0; i < given; ++i) {
    if (checked[i] == 0) continue;
    x.append(X.row(i).data());
    y.append(Y.row(i).data());
    weights.push_back(checked[i]);
    groups.push_back(given_groups.size() == 0 ? i : given_groups[i]);
    arrivals.push_back(i);
  }
}

Samples Samples::later(const MatrixView& X, const MatrixView& Y,
                       const VectorView& sample_weight) const {
  const bool all_absent = sample_weight.size() == X.rows() && (sample_weight.array() == 0).all();
  Samples rows = all_absent ? Samples(X, Y, Vector()) : Samples(X, Y, sample_weight);
  require(X.cols() == inputs(), "X must have ", inputs(), " columns, got ", X.cols());
  require(Y.cols() == outputs(), "y must have ", outputs(), " columns, got ", Y.cols());
  if (all_absent) rows.keep_newest(0);
  return rows.live();
}

void Samples::append(const Samples& later) {
  x.append(later.x.matrix(later.first));
  y.append(later.y.matrix(later.first));
  for (Index row = later.first; row < later.end(); ++row) {
    weights.push_back(later.weights[row]);
    groups.push_back(given + later.groups[row]);
    arrivals.push_back(given + later.arrivals[row]);
  }
  given += later.given;
}

void Samples::keep_newest(std::optional<Index> count) {
  if (count) first = std::max(first, end() - *count);
}

Samples Samples::live() const {
  Samples copy(inputs(), outputs(), size());
  copy.append(*this);
  return copy;
}

Record Samples::record() const {
  Record record;
  record.set("x", x.matrix(first)).set("y", y.matrix(first));
  record.set("weights", as_vector(weights, first)).set("given", given);
  record.set("groups", std::vector<Index>(groups.begin() + first, groups.end()));
  record.set("arrivals", std::vector<Index>(arrivals.begin() + first, arrivals.end()));
  return record;
}

Samples::Samples(const Record& record)
    : x(record.matrix("x")),
      y(record.matrix("y", end())),
      weights(as_list(record.vector("weights", end()))),
      groups(record.integers("groups", end(), -Record::kLargest)),
      given(record.integer("given", end(), Record::kLargest / 2)) {
  arrivals = record.integers("arrivals", end(), 0, given - 1);
  require_intact(x.matrix().size() > 0 && outputs() > 0 && as_vector(weights).minCoeff() > 0 &&
                     x.matrix().cwiseAbs().maxCoeff() <= kLargestValue &&
                     y.matrix().cwiseAbs().maxCoeff() <= kLargestValue &&
                     std::is_sorted(arrivals.begin(), arrivals.end()),
                 "its training rows are empty or out of range");
}

}  // namespace localdr
