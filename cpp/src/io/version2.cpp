#include "io/version2.hpp"

namespace localdr::version2 {
namespace {

// The number of each kind in a file. It is also its place in Record::Value.
enum Kind : Index { kIntegers, kNumbers, kTexts, kRecords };

// No model comes near these. They bound the stack and the time that a damaged file can take.
constexpr int kDeepest = 16;
constexpr Index kMostFields = 256;

template <class Item, class Append>
void append_list(std::string& bytes, const Record::Value& value, Append append) {
  const auto& items = std::get<std::vector<Item>>(value);
  append_integer(bytes, static_cast<std::int64_t>(items.size()));
  for (const Item& item : items) append(bytes, item);
}

template <class Read>
auto read_list(ByteReader& reader, Read read) {
  std::vector<decltype(read())> items;
  for (Index left = reader.count(); left > 0; --left) items.push_back(read());
  return items;
}

Record::Value read_value(ByteReader& reader, int depth) {
  switch (reader.integer(kIntegers, kRecords)) {
    case kIntegers:
      return read_list(reader, [&] { return reader.integer(-Record::kLargest); });
    case kNumbers:
      return reader.matrix_with_gaps();
    case kTexts:
      return read_list(reader, [&] { return std::string(reader.text()); });
    default:
      return read_list(reader, [&] { return read_record(reader, depth + 1); });
  }
}

}  // namespace

void append_record(std::string& bytes, const Record& record) {
  append_integer(bytes, static_cast<std::int64_t>(record.fields().size()));
  for (const auto& [name, value] : record.fields()) {
    const auto kind = static_cast<Kind>(value.index());
    append_text(bytes, name);
    append_integer(bytes, kind);
    if (kind == kIntegers) append_list<Index>(bytes, value, append_integer);
    if (kind == kNumbers) append_matrix(bytes, std::get<Matrix>(value));
    if (kind == kTexts) append_list<std::string>(bytes, value, append_text);
    if (kind == kRecords) append_list<Record>(bytes, value, append_record);
  }
}

Record read_record(ByteReader& reader, int depth) {
  require_intact(depth <= kDeepest, "its records are nested too deeply");
  Record record;
  for (Index left = reader.integer(0, kMostFields); left > 0; --left) {
    const std::string_view name = reader.text();
    record.set_value(name, read_value(reader, depth));
  }
  return record;
}

}  // namespace localdr::version2
