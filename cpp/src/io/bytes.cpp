#include "io/bytes.hpp"

#include <algorithm>
#include <array>

namespace localdr {
namespace {

Matrix all_finite(Matrix values) {
  require_intact(is_all_finite(values), "a number is not finite");
  return values;
}

bool is_little_endian() {
  const std::uint16_t one = 1;
  return *reinterpret_cast<const char*>(&one) == 1;
}

// Converts words between the order of a file and that of this machine, either way.
void order_words(char* bytes, std::size_t size) {
  if (is_little_endian()) return;
  for (char* word = bytes; word < bytes + size; word += kWordSize) {
    std::reverse(word, word + kWordSize);
  }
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

void ByteWriter::append(const void* data, std::size_t size) {
  size_ += size;
  if (bytes_ && size > 0) bytes_->append(static_cast<const char*>(data), size);
}

void ByteWriter::integer(Index value) {
  std::array<char, kWordSize> word{};
  put_bytes(word.data(), kWordSize, static_cast<std::uint64_t>(value));
  append(word.data(), kWordSize);
}

void ByteWriter::text(std::string_view text) {
  integer(static_cast<Index>(text.size()));
  append(text.data(), text.size());
}

void ByteWriter::matrix(const Matrix& values) {
  integer(values.rows());
  integer(values.cols());
  const std::size_t size = static_cast<std::size_t>(values.size()) * kWordSize;
  append(values.data(), size);
  if (bytes_) order_words(bytes_->data() + bytes_->size() - size, size);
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

std::vector<std::string> ByteReader::texts() {
  std::vector<std::string> items;
  for (Index left = count(); left > 0; --left) items.emplace_back(text());
  return items;
}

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
  const std::string_view bytes = take(static_cast<std::size_t>(values.size()) * kWordSize);
  char* target = reinterpret_cast<char*>(values.data());
  std::copy(bytes.begin(), bytes.end(), target);
  order_words(target, bytes.size());
  return values;
}

void ByteReader::finish() const {
  require_intact(rest_.empty(), "bytes are left after its last field");
}

}  // namespace localdr
