#pragma once

// The words, text and matrices that every format version is made of, all little-endian.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/record.hpp"

namespace localdr {

constexpr std::size_t kWordSize = 8;

/// For checking values. Eigen would visit each column of a wide matrix, even if it has no rows.
inline Eigen::Map<const Vector> all_elements(const Matrix& values) {
  return {values.data(), values.size()};
}

/// Faster than Eigen's `allFinite`, which is not vectorised. Zero times any other value is NaN.
inline bool is_all_finite(const Matrix& values) { return (0.0 * all_elements(values)).sum() == 0; }

/// The unsigned number in the first `size` bytes, and the reverse.
std::uint64_t get_bytes(std::string_view bytes, std::size_t size);
void put_bytes(char* bytes, std::size_t size, std::uint64_t value);

/// Appends values to a string. Without one, it only counts their bytes.
class ByteWriter {
 public:
  ByteWriter() = default;
  explicit ByteWriter(std::string& bytes) : bytes_(&bytes) {}

  std::size_t size() const { return size_; }

  void integer(Index value);
  void text(std::string_view text);
  void matrix(const Matrix& values);
  /// The length, then `write(*this, item)` for each item.
  template <class Item, class Write>
  void list(const std::vector<Item>& items, Write write) {
    integer(size_of(items));
    for (const Item& item : items) std::invoke(write, *this, item);
  }

 private:
  void append(const void* data, std::size_t size);

  std::string* bytes_ = nullptr;
  std::size_t size_ = 0;
};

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
  std::vector<std::string> texts();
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
