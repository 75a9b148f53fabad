#include "io/version2.hpp"

namespace localdr::version2 {
namespace {

// The number of each kind in a file. It is also its place in Record::Value.
enum Kind : Index { kIntegers, kNumbers, kTexts, kRecords };

// No model comes near these. They bound the stack and the time that a damaged file can take.
constexpr int kDeepest = 16;
constexpr Index kMostFields = 256;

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
      return reader.texts();
    default:
      return read_list(reader, [&] { return read_record(reader, depth + 1); });
  }
}

}  // namespace

void write_record(ByteWriter& writer, const Record& record) {
  writer.integer(size_of(record.fields()));
  for (const auto& [name, value] : record.fields()) {
    const auto kind = static_cast<Kind>(value.index());
    writer.text(name);
    writer.integer(kind);
    if (kind == kIntegers) writer.list(std::get<kIntegers>(value), &ByteWriter::integer);
    if (kind == kNumbers) writer.matrix(std::get<kNumbers>(value));
    if (kind == kTexts) writer.list(std::get<kTexts>(value), &ByteWriter::text);
    if (kind == kRecords) writer.list(std::get<kRecords>(value), write_record);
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
