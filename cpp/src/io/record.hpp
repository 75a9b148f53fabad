#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "linalg/table.hpp"

namespace localdr {

/// Reports a model as damaged unless `condition` holds.
void require_intact(bool condition, std::string_view what);

/// What a fitted object saves: values under names, and no behaviour. Only io/ turns a record into
/// bytes. A record may come from a damaged file, so each getter checks the kind, shape and range of
/// its field, and the class that reads it checks that the fields fit together.
class Record {
 public:
  /// Accepted in place of a size that is not known beforehand.
  static constexpr Index kAny = -1;
  static constexpr Index kLargest = Eigen::NumTraits<Index>::highest();

  /// A single value is stored as a list of one.
  using Value =
      std::variant<std::vector<Index>, Matrix, std::vector<std::string>, std::vector<Record>>;
  struct Field;

  /// Each setter replaces a field of the same name. Numbers must be finite.
  Record& set(std::string_view name, double value);
  Record& set(std::string_view name, const Table& values) { return set(name, values.matrix()); }
  Record& set(std::string_view name, std::string text);
  Record& set(std::string_view name, Record record);
  Record& set(std::string_view name, std::vector<Index> integers);
  Record& set(std::string_view name, std::vector<std::string> texts);
  Record& set(std::string_view name, std::vector<Record> records);
  /// A matrix, or a vector of either orientation.
  template <class Derived>
  Record& set(std::string_view name, const Eigen::DenseBase<Derived>& values) {
    return set_numbers(name, values.derived().matrix(), false);
  }
  /// An integer, a flag or an enum.
  template <class T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>, int> = 0>
  Record& set(std::string_view name, T value) {
    return set(name, std::vector<Index>{static_cast<Index>(value)});
  }
  /// An empty optional adds no field.
  template <class T>
  Record& set(std::string_view name, const std::optional<T>& value) {
    return value ? set(name, *value) : *this;
  }
  /// A matrix in which NaN marks a missing value.
  Record& set_with_gaps(std::string_view name, const MatrixView& values) {
    return set_numbers(name, values, true);
  }
  Record& set_value(std::string_view name, Value value);

  bool has(std::string_view name) const;
  Index integer(std::string_view name, Index least, Index most = kLargest) const;
  bool flag(std::string_view name) const { return integer(name, 0, 1) == 1; }
  template <class Enum>
  Enum choice(std::string_view name, Enum last) const {
    return static_cast<Enum>(integer(name, 0, static_cast<Index>(last)));
  }
  double number(std::string_view name) const { return matrix(name, 1, 1)(0, 0); }
  std::optional<Index> optional_integer(std::string_view name, Index least) const;
  std::optional<double> optional_number(std::string_view name) const;
  const std::string& text(std::string_view name) const;
  const Record& record(std::string_view name) const;

  const std::vector<Index>& integers(std::string_view name, Index size, Index least,
                                     Index most = kLargest) const;
  Vector vector(std::string_view name, Index size = kAny) const;
  const Matrix& matrix(std::string_view name, Index rows = kAny, Index cols = kAny) const;
  const Matrix& matrix_with_gaps(std::string_view name, Index rows = kAny, Index cols = kAny) const;
  Table table(std::string_view name, Index rows = kAny, Index cols = kAny) const {
    return Table(matrix(name, rows, cols));
  }
  const std::vector<std::string>& texts(std::string_view name, Index size = kAny) const;
  const std::vector<Record>& records(std::string_view name, Index size = kAny) const;

  const std::vector<Field>& fields() const { return fields_; }

 private:
  Record& set_numbers(std::string_view name, Matrix values, bool gaps);
  template <class Kind>
  const Kind& get(std::string_view name, Index size) const;

  std::vector<Field> fields_;
};

struct Record::Field {
  std::string name;
  Value value;
};

}  // namespace localdr
