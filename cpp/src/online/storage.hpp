#pragma once

// What the pieces of the learner share in converting to and from records.

#include "io/record.hpp"

namespace localdr::online {

/// The most samples or events that a file may have counted, which leaves room to count on.
constexpr Index kLargestCount = Record::kLargest / 2;

/// Fills a table from a field of the same shape.
inline void restore_table(const Record& record, std::string_view name, Table& table) {
  table.matrix() = record.matrix(name, table.rows(), table.cols());
}

inline void restore_non_negative(const Record& record, std::string_view name, Table& table) {
  restore_table(record, name, table);
  require_intact((table.matrix().array() >= 0).all(), "a weight or a variance is negative");
}

inline double non_negative(const Record& record, std::string_view name) {
  const double value = record.number(name);
  require_intact(value >= 0, "a weight is negative");
  return value;
}

enum class Triangle { kLower, kUpper };

/// Calls `visit` with each element of one triangle of a square table, row by row.
template <class Square, class Visit>
void visit_triangle(Square& table, Triangle triangle, Visit visit) {
  for (Index i = 0; i < table.rows(); ++i) {
    const Index end = triangle == Triangle::kLower ? i + 1 : table.cols();
    for (Index j = triangle == Triangle::kLower ? 0 : i; j < end; ++j) visit(table.data(i)[j]);
  }
}

inline Vector packed(const Table& table, Triangle triangle = Triangle::kLower) {
  Vector values(table.rows() * (table.rows() + 1) / 2);
  Index next = 0;
  visit_triangle(table, triangle, [&](double value) { values[next++] = value; });
  return values;
}

/// The reverse of `packed`. It leaves the other triangle as it is.
inline void restore_triangle(const Record& record, std::string_view name, Table& table,
                             Triangle triangle = Triangle::kLower) {
  const Vector values = record.vector(name, table.rows() * (table.rows() + 1) / 2);
  Index next = 0;
  visit_triangle(table, triangle, [&](double& value) { value = values[next++]; });
}

}  // namespace localdr::online
