#include "io/bytes.hpp"

#include <array>
#include <cstring>

namespace localdr {
namespace {

Matrix all_finite(Matrix values) {
  require_intact(all_elements(values).allFinite(), "a number is not finite");
  return values;
}

}  // namespace

std::uint64_t get_bytes(std::string_view bytes, std::size_t size) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < size; ++i) {
    value |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
  }
  return value;
}

void put_bytes(char* bytes, std::size_t size, std::uint64_t value) {
  for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<char>(value >> (8 * i));
}

void append_integer(std::string& bytes, std::int64_t value) {
  std::array<char, kWordSize> word{};
  put_bytes(word.data(), kWordSize, static_cast<std::uint64_t>(value));
  bytes.append(word.data(), kWordSize);
}

void append_text(std::string& bytes, std::string_view text) {
  append_integer(bytes, static_cast<std::int64_t>(text.size()));
  bytes += text;
}

void append_matrix(std::string& bytes, const Matrix& values) {
  append_integer(bytes, values.rows());
  append_integer(bytes, values.cols());
  for (Index i = 0; i < values.size(); ++i) {
    std::int64_t bits = 0;
    std::memcpy(&bits, values.data() + i, kWordSize);
    append_integer(bytes, bits);
  }
}

std::string_view ByteReader::take(std::size_t size) {
  require_intact(size <= rest_.size(), "a field runs past its end");
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

Index ByteReader::integer(Index least, Index most) {
  const auto value = static_cast<std::int64_t>(get_bytes(take(kWordSize), kWordSize));
  require_intact(value >= least && value <= most, "an integer is out of range");
  return static_cast<Index>(value);
}

Index ByteReader::count() { return integer(0, static_cast<Index>(rest_.size() / kWordSize)); }

double ByteReader::number() { return numbers(1, 1)(0, 0); }

std::string_view ByteReader::text() { return take(static_cast<std::size_t>(integer(0))); }

std::optional<Index> ByteReader::optional_integer(Index least) {
  return flag() ? std::optional(integer(least)) : std::nullopt;
}

std::optional<double> ByteReader::optional_number() {
  return flag() ? std::optional(number()) : std::nullopt;
}

Vector ByteReader::vector() { return numbers(count(), 1); }

Matrix ByteReader::matrix() { return all_finite(matrix_with_gaps()); }

Matrix ByteReader::matrix_with_gaps() {
  // An empty matrix may still be wide, but not so wide that a sum of sizes overflows.
  constexpr Index kLongestSide = 2'000'000'000;
  const Index rows = integer(0, kLongestSide);
  return any_numbers(rows, integer(0, kLongestSide));
}

Matrix ByteReader::numbers(Index rows, Index cols) { return all_finite(any_numbers(rows, cols)); }

Matrix ByteReader::any_numbers(Index rows, Index cols) {
  const auto words = static_cast<Index>(rest_.size() / kWordSize);
  // Rows without columns take no bytes, but a loop over them still takes time.
  constexpr Index kMostEmptyRows = 100'000;
  require_intact(rows <= (cols == 0 ? kMostEmptyRows : words / cols), "a matrix runs past its end");
  Matrix values(rows, cols);
  for (Index i = 0; i < values.size(); ++i) {
    const std::uint64_t bits = get_bytes(take(kWordSize), kWordSize);
    std::memcpy(values.data() + i, &bits, kWordSize);
  }
  return values;
}

void ByteReader::finish() const {
  require_intact(rest_.empty(), "bytes are left after its last field");
}

}  // namespace localdr
