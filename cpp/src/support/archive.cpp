#include "support/archive.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "support/validation.hpp"

namespace localdr {
namespace {

constexpr std::string_view kMagic{"\x89LOCALDR", 8};
constexpr std::size_t kWord = 8;

struct Field {
  std::size_t offset;
  std::size_t size;
};
constexpr Field kVersionField{8, 4};
constexpr Field kChecksumField{12, 4};
constexpr Field kSizeField{16, 8};
constexpr Field kWholeWord{0, kWord};

std::uint64_t get(std::string_view bytes, Field field) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < field.size; ++i) {
    value |= std::uint64_t{static_cast<unsigned char>(bytes[field.offset + i])} << (8 * i);
  }
  return value;
}

void put(char* bytes, Field field, std::uint64_t value) {
  for (std::size_t i = 0; i < field.size; ++i) {
    bytes[field.offset + i] = static_cast<char>(value >> (8 * i));
  }
}

// zlib's CRC-32, a word at a time: table t advances a byte that has t more bytes after it.
std::uint32_t crc32(std::string_view bytes) {
  static const auto tables = [] {
    std::array<std::array<std::uint32_t, 256>, kWord> result{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t crc = byte;
      for (auto& table : result) {
        for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0xEDB88320U : 0U);
        table[byte] = crc;
      }
    }
    return result;
  }();
  std::uint32_t crc = 0xFFFFFFFFU;
  for (; bytes.size() >= kWord; bytes.remove_prefix(kWord)) {
    const std::uint64_t word = get(bytes, kWholeWord) ^ crc;
    crc = 0;
    for (std::size_t i = 0; i < kWord; ++i) crc ^= tables[kWord - 1 - i][(word >> (8 * i)) & 0xFF];
  }
  for (const char byte : bytes) {
    crc = (crc >> 8) ^ tables[0][(crc ^ static_cast<unsigned char>(byte)) & 0xFF];
  }
  return ~crc;
}

bool is_utf8(std::string_view text) {
  constexpr std::uint32_t kLeastCode[] = {0, 0x80, 0x800, 0x10000};
  for (std::size_t i = 0; i < text.size();) {
    std::uint32_t code = static_cast<unsigned char>(text[i++]);
    if (code < 0x80) continue;
    const std::uint32_t more = code < 0xE0 ? 1 : code < 0xF0 ? 2 : 3;
    if (code < 0xC0 || code > 0xF4 || text.size() - i < more) return false;
    code &= 0x3FU >> more;
    for (const unsigned char byte : text.substr(i, more)) {
      if (byte < 0x80 || byte >= 0xC0) return false;
      code = code << 6 | (byte - 0x80U);
    }
    if (code < kLeastCode[more] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000))
      return false;
    i += more;
  }
  return true;
}

void require_names(const std::vector<std::string>& names, Index count, const char* what) {
  require(names.empty() || static_cast<Index>(names.size()) == count, what,
          " must be empty or have ", count, " entries, got ", names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    require(is_utf8(names[i]), what, " must be UTF-8, but entry ", i, " is not");
  }
}

}  // namespace

void check_header(std::string_view header, std::uintmax_t file_size) {
  require(header.substr(0, kMagic.size()) == kMagic.substr(0, header.size()),
          "this is not a localdr model, or its first bytes are damaged");
  require(header.size() >= kHeaderSize, "the model is truncated: it has only ", file_size,
          " bytes");
  const std::uint64_t version = get(header, kVersionField);
  Reader::check(version > 0, "its format version is 0");
  require(version <= kFormatVersion, "the model has format version ", version,
          ", from a newer release of localdr; this release reads up to version ", kFormatVersion);
  const std::uint64_t size = get(header, kSizeField);
  require(file_size >= size, "the model is truncated: it has ", file_size, " of ", size, " bytes");
  Reader::check(file_size == size, "it is longer than its header says");
}

void seal(std::string& bytes) {
  put(bytes.data(), kSizeField, bytes.size());
  put(bytes.data(), kChecksumField, crc32(std::string_view(bytes).substr(kHeaderSize)));
}

Writer::Writer(std::string_view type, const Metadata& metadata, Index n_features, Index n_classes)
    : bytes_(kMagic) {
  require_names(metadata.feature_names, n_features, "feature_names");
  require_names(metadata.class_labels, n_classes, "class_labels");
  bytes_.resize(kHeaderSize);
  put(bytes_.data(), kVersionField, kFormatVersion);
  text(type);
  for (const auto* names : {&metadata.feature_names, &metadata.class_labels}) {
    integer(static_cast<std::int64_t>(names->size()));
    for (const std::string& name : *names) text(name);
  }
  text(metadata.python);
}

void Writer::integer(std::int64_t value) {
  std::array<char, kWord> word{};
  put(word.data(), kWholeWord, static_cast<std::uint64_t>(value));
  bytes_.append(word.data(), kWord);
}

void Writer::number(double value) {
  // A file that the reader would refuse must not replace a good one.
  require(std::isfinite(value), "the model cannot be saved: it holds a number that overflowed");
  std::int64_t bits = 0;
  std::memcpy(&bits, &value, kWord);
  integer(bits);
}

void Writer::text(std::string_view value) {
  integer(static_cast<std::int64_t>(value.size()));
  bytes_ += value;
}

void Writer::vector(const VectorView& values) {
  integer(values.size());
  for (const double value : values) number(value);
}

void Writer::matrix(const MatrixView& values) {
  integer(values.rows());
  integer(values.cols());
  for (Index i = 0; i < values.rows(); ++i) {
    for (Index j = 0; j < values.cols(); ++j) number(values(i, j));
  }
}

void Writer::optional_integer(const std::optional<Index>& value) {
  flag(value.has_value());
  if (value) integer(*value);
}

void Writer::optional_number(const std::optional<double>& value) {
  flag(value.has_value());
  if (value) number(*value);
}

std::string Writer::finish() && {
  seal(bytes_);
  return std::move(bytes_);
}

Reader::Reader(std::string_view bytes) {
  check_header(bytes.substr(0, kHeaderSize), bytes.size());
  rest_ = bytes.substr(kHeaderSize);
  check(crc32(rest_) == get(bytes, kChecksumField), "its checksum does not match");
  info_.type = text();
  for (auto* names : {&info_.metadata.feature_names, &info_.metadata.class_labels}) {
    for (Index left = count(); left > 0; --left) names->push_back(text());
  }
  info_.metadata.python = text();
}

Reader::Reader(std::string_view bytes, std::string_view type) : Reader(bytes) {
  require(info_.type == type, "the model is of type ", info_.type, ", not ", type);
}

void Reader::check(bool condition, const char* what) {
  require(condition, "the model is damaged: ", what);
}

void Reader::finish() const { check(rest_.empty(), "bytes are left after its last field"); }

std::string_view Reader::take(std::size_t size) {
  check(size <= rest_.size(), "a field runs past its end");
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

Index Reader::integer(Index least, Index most) {
  const auto value = static_cast<std::int64_t>(get(take(kWord), kWholeWord));
  check(value >= least && value <= most, "an integer is out of range");
  return static_cast<Index>(value);
}

Index Reader::count() { return integer(0, static_cast<Index>(rest_.size() / kWord)); }

double Reader::number() {
  const std::uint64_t bits = get(take(kWord), kWholeWord);
  double value = 0;
  std::memcpy(&value, &bits, kWord);
  check(std::isfinite(value), "a number is not finite");
  return value;
}

std::string Reader::text() { return std::string(take(static_cast<std::size_t>(integer(0)))); }

Vector Reader::vector(Index size) {
  Vector values(count());
  check(size == kAny || size == values.size(), "a vector has the wrong length");
  for (double& value : values) value = number();
  return values;
}

template <class Result>
Result Reader::read_matrix(Index rows, Index cols) {
  const Index stored_rows = rows == kAny ? count() : integer(rows, rows);
  const Index stored_cols = cols == kAny ? count() : integer(cols, cols);
  const auto words = static_cast<Index>(rest_.size() / kWord);
  check(stored_cols == 0 || stored_rows <= words / stored_cols, "a matrix runs past its end");
  Result values(stored_rows, stored_cols);
  for (Index i = 0; i < stored_rows; ++i) {
    for (Index j = 0; j < stored_cols; ++j) values(i, j) = number();
  }
  return values;
}

Matrix Reader::matrix(Index rows, Index cols) { return read_matrix<Matrix>(rows, cols); }

Table Reader::table(Index rows, Index cols) { return read_matrix<Table>(rows, cols); }

std::optional<Index> Reader::optional_integer(Index least) {
  return flag() ? std::optional(integer(least)) : std::nullopt;
}

std::optional<double> Reader::optional_number() {
  return flag() ? std::optional(number()) : std::nullopt;
}

}  // namespace localdr
