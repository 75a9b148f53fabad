#include "online/archive.hpp"

#include <algorithm>

namespace localdr::online {

void Archive::value(std::string_view name, Table& table) {
  if (!source_) saved_.set(name, table);
  if (source_) table.matrix() = source_->matrix(name, table.rows(), table.cols());
}

void Archive::value(std::string_view name, double& number) {
  if (!source_) saved_.set(name, number);
  if (source_) number = source_->number(name);
}

void Archive::non_negative(std::string_view name, Table& table) {
  value(name, table);
  if (source_) require_intact((table.matrix().array() >= 0).all(), "a variance is negative");
}

void Archive::non_negative(std::string_view name, double& number) {
  value(name, number);
  if (source_) require_intact(number >= 0, "a weight is negative");
}

void Archive::triangle(std::string_view name, Table& table, Triangle triangle) {
  const Index n = table.rows();
  const Index size = n * (n + 1) / 2;
  Vector packed = source_ ? source_->vector(name, size) : Vector(size);
  double* next = packed.data();
  for (Index i = 0; i < n; ++i) {
    double* row = table.data(i) + (triangle == Triangle::kUpper ? i : 0);
    const Index count = triangle == Triangle::kUpper ? n - i : i + 1;
    std::copy_n(source_ ? next : row, count, source_ ? row : next);
    next += count;
  }
  if (!source_) saved_.set(name, packed);
  if (source_ && triangle == Triangle::kSymmetric) mirror_triangle(table);
}

void Archive::numbers(std::string_view name, double* first, Index count) {
  Eigen::Map<Vector> values(first, count);
  if (!source_) saved_.set(name, values);
  if (source_) values = source_->vector(name, count);
}

void Archive::integers(std::string_view name, Index* first, Index count, Index most) {
  if (!source_) saved_.set(name, std::vector<Index>(first, first + count));
  if (source_) std::copy_n(source_->integers(name, count, 0, most).begin(), count, first);
}

}  // namespace localdr::online
