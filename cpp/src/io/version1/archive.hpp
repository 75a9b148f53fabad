#pragma once

// The byte format of every model, described in docs/model-files.md.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/container.hpp"
#include "linalg/table.hpp"

namespace localdr {

class Writer {
 public:
  /// Refuses metadata that does not fit the model, which Python could not open.
  Writer(std::string_view type, const Metadata& metadata, Index n_features, Index n_classes = 0);

  void integer(std::int64_t value);
  void number(double value);
  void flag(bool value) { integer(value ? 1 : 0); }
  void text(std::string_view value);
  void vector(const VectorView& values);
  void matrix(const MatrixView& values);

  template <class Enum>
  void choice(Enum value) {
    integer(static_cast<std::int64_t>(value));
  }

  void optional_integer(const std::optional<Index>& value);
  void optional_number(const std::optional<double>& value);

  std::string finish() &&;

 private:
  std::string bytes_;
};

/// Every read is checked against the bytes that remain before anything is allocated, and every
/// number must be finite. A model's own reader checks that the shapes and indices fit together.
class Reader {
 public:
  /// Accepted in place of a size that is not known beforehand.
  static constexpr Index kAny = -1;

  explicit Reader(std::string_view bytes);
  /// Also requires a model of this type.
  Reader(std::string_view bytes, std::string_view type);

  const ModelInfo& info() const { return info_; }

  Index integer(Index least, Index most = Eigen::NumTraits<Index>::highest());
  /// The number of items to follow, each of at least one word.
  Index count();
  double number();
  bool flag() { return integer(0, 1) == 1; }
  std::string text();
  Vector vector(Index size = kAny);
  Matrix matrix(Index rows = kAny, Index cols = kAny);
  Table table(Index rows = kAny, Index cols = kAny);

  template <class Enum>
  Enum choice(Enum last) {
    return static_cast<Enum>(integer(0, static_cast<Index>(last)));
  }

  std::optional<Index> optional_integer(Index least);
  std::optional<double> optional_number();

  /// Reports the model as damaged unless `condition` holds.
  static void check(bool condition, const char* what);
  /// Requires that nothing is left.
  void finish() const;

 private:
  std::string_view take(std::size_t size);
  template <class Result>
  Result read_matrix(Index rows, Index cols);

  std::string_view rest_;
  ModelInfo info_;
};

}  // namespace localdr
