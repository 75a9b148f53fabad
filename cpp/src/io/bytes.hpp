#pragma once

// The words, text and matrices that every format version is made of, all little-endian.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/record.hpp"

namespace localdr {

constexpr std::size_t kWordSize = 8;

/// For checking values. Eigen would visit each column of a wide matrix, even if it has no rows.
inline Eigen::Map<const Vector> all_elements(const Matrix& values) {
  return {values.data(), values.size()};
}

/// The unsigned number in the first `size` bytes, and the reverse.
std::uint64_t get_bytes(std::string_view bytes, std::size_t size);
void put_bytes(char* bytes, std::size_t size, std::uint64_t value);

void append_integer(std::string& bytes, std::int64_t value);
void append_text(std::string& bytes, std::string_view text);
void append_matrix(std::string& bytes, const Matrix& values);

/// Reads values in order. Each size is checked against the bytes that remain before anything is
/// allocated.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  Index integer(Index least, Index most = Record::kLargest);
  /// The number of items to follow, each of at least one word.
  Index count();
  bool flag() { return integer(0, 1) == 1; }
  /// A finite number.
  double number();
  std::string_view text();
  /// A flag, then the value if it is set.
  std::optional<Index> optional_integer(Index least);
  std::optional<double> optional_number();
  /// The length, then finite numbers.
  Vector vector();
  /// Rows and columns, then finite numbers row by row.
  Matrix matrix();
  Matrix matrix_with_gaps();
  /// Finite numbers alone, in a shape that the caller knows.
  Matrix numbers(Index rows, Index cols);

  /// Requires that nothing is left.
  void finish() const;

 private:
  std::string_view take(std::size_t size);
  Matrix any_numbers(Index rows, Index cols);

  std::string_view rest_;
};

}  // namespace localdr
