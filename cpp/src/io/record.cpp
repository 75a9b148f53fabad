#include "io/record.hpp"

#include <algorithm>

#include "io/bytes.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

void require_field(bool condition, std::string_view name, const char* fault) {
  require(condition, "the model is damaged: its field '", name, "' ", fault);
}

const Matrix& with_shape(const Matrix& values, std::string_view name, Index rows, Index cols) {
  const auto fits = [](Index size, Index wanted) {
    return wanted == Record::kAny || size == wanted;
  };
  require_field(fits(values.rows(), rows) && fits(values.cols(), cols), name,
                "has the wrong shape");
  return values;  // NOLINT(bugprone-return-const-ref-from-parameter): it is a field of the record
}

bool has_infinity(const Matrix& values) {
  return !is_all_finite(values) && all_elements(values).array().isInf().any();
}

template <class Fields>
auto find_field(Fields& fields, std::string_view name) {
  return std::find_if(fields.begin(), fields.end(),
                      [&](const Record::Field& field) { return field.name == name; });
}

}  // namespace

void require_intact(bool condition, std::string_view what) {
  require(condition, "the model is damaged: ", what);
}

Record& Record::set_value(std::string_view name, Value value) {
  if (const auto field = find_field(fields_, name); field != fields_.end()) {
    field->value = std::move(value);
  } else {
    fields_.push_back({std::string(name), std::move(value)});
  }
  return *this;
}

Record& Record::set_numbers(std::string_view name, Matrix values, bool gaps) {
  // A file that the reader would refuse must not replace a good one.
  require(gaps ? !has_infinity(values) : is_all_finite(values),
          "the model cannot be saved: a number in its field '", name, "' overflowed");
  return set_value(name, std::move(values));
}

Record& Record::set(std::string_view name, double value) {
  return set_numbers(name, Matrix::Constant(1, 1, value), false);
}

Record& Record::set(std::string_view name, std::string text) {
  return set(name, std::vector<std::string>{std::move(text)});
}

Record& Record::set(std::string_view name, Record record) {
  std::vector<Record> one;
  one.push_back(std::move(record));
  return set(name, std::move(one));
}

Record& Record::set(std::string_view name, std::vector<Index> integers) {
  return set_value(name, std::move(integers));
}

Record& Record::set(std::string_view name, std::vector<std::string> texts) {
  return set_value(name, std::move(texts));
}

Record& Record::set(std::string_view name, std::vector<Record> records) {
  return set_value(name, std::move(records));
}

bool Record::has(std::string_view name) const { return find_field(fields_, name) != fields_.end(); }

template <class Kind>
const Kind& Record::get(std::string_view name, Index size) const {
  const auto field = find_field(fields_, name);
  require_field(field != fields_.end(), name, "is missing");
  require_field(std::holds_alternative<Kind>(field->value), name, "is of the wrong kind");
  const Kind& values = std::get<Kind>(field->value);
  require_field(size == kAny || size == static_cast<Index>(values.size()), name,
                "has the wrong length");
  return values;
}

const std::vector<Index>& Record::integers(std::string_view name, Index size, Index least,
                                           Index most) const {
  const auto& values = get<std::vector<Index>>(name, size);
  for (const Index value : values) {
    require_field(value >= least && value <= most, name, "is out of range");
  }
  return values;
}

Index Record::integer(std::string_view name, Index least, Index most) const {
  return integers(name, 1, least, most).front();
}

std::optional<Index> Record::optional_integer(std::string_view name, Index least) const {
  return has(name) ? std::optional(integer(name, least)) : std::nullopt;
}

std::optional<double> Record::optional_number(std::string_view name) const {
  return has(name) ? std::optional(number(name)) : std::nullopt;
}

const Matrix& Record::matrix_with_gaps(std::string_view name, Index rows, Index cols) const {
  const Matrix& values = with_shape(get<Matrix>(name, kAny), name, rows, cols);
  require_field(!has_infinity(values), name, "is not finite");
  return values;
}

const Matrix& Record::matrix(std::string_view name, Index rows, Index cols) const {
  const Matrix& values = with_shape(get<Matrix>(name, kAny), name, rows, cols);
  require_field(is_all_finite(values), name, "is not finite");
  return values;
}

Vector Record::vector(std::string_view name, Index size) const {
  const auto& values = get<Matrix>(name, size);
  require_field(is_all_finite(values), name, "is not finite");
  return all_elements(values);
}

const std::vector<std::string>& Record::texts(std::string_view name, Index size) const {
  return get<std::vector<std::string>>(name, size);
}

const std::string& Record::text(std::string_view name) const { return texts(name, 1).front(); }

const std::vector<Record>& Record::records(std::string_view name, Index size) const {
  return get<std::vector<Record>>(name, size);
}

const Record& Record::record(std::string_view name) const { return records(name, 1).front(); }

}  // namespace localdr
