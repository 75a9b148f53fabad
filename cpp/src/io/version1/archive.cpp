#include "io/version1/archive.hpp"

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

}  // namespace

Writer::Writer(std::string_view type, const Metadata& metadata, Index n_features, Index n_classes)
    : bytes_(kMagic) {
  encode_model(type, {}, metadata, n_features, n_classes);
  bytes_.resize(kHeaderSize);
  put(bytes_.data(), kVersionField, 1);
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
  model_info(bytes);
  rest_ = bytes.substr(kHeaderSize);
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
