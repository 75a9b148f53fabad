#pragma once

// Saving tables whose shapes the reader knows: no sizes, and square ones by their lower triangle.

#include "io/version1/archive.hpp"

namespace localdr::online {

inline void write_triangle(Writer& writer, const Table& table) {
  for (Index i = 0; i < table.rows(); ++i) {
    for (Index j = 0; j <= i; ++j) writer.number(table(i, j));
  }
}

/// Leaves the upper triangle as it is.
inline void read_triangle(Reader& reader, Table& table) {
  for (Index i = 0; i < table.rows(); ++i) {
    for (Index j = 0; j <= i; ++j) table(i, j) = reader.number();
  }
}

inline void read_values(Reader& reader, Table& table) {
  for (Index i = 0; i < table.rows(); ++i) {
    for (double& value : table.row(i)) value = reader.number();
  }
}

inline void write_values(Writer& writer, const Table& table) {
  for (Index i = 0; i < table.rows(); ++i) {
    for (const double value : table.row(i)) writer.number(value);
  }
}

inline double read_weight(Reader& reader) {
  const double weight = reader.number();
  Reader::check(weight >= 0, "a weight is negative");
  return weight;
}

/// A number of samples or events, with room to count on.
inline Index read_tally(Reader& reader) {
  return reader.integer(0, Eigen::NumTraits<Index>::highest() / 2);
}

}  // namespace localdr::online
