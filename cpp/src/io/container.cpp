#include "io/container.hpp"

#include "io/bytes.hpp"
#include "io/checksum.hpp"
#include "io/version1/readers.hpp"
#include "io/version2.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

constexpr std::string_view kMagic{"\x89LOCALDR", 8};

struct HeaderField {
  std::size_t offset;
  std::size_t size;
};
constexpr HeaderField kVersionField{8, 4};
constexpr HeaderField kChecksumField{12, 4};
constexpr HeaderField kSizeField{16, 8};

std::uint64_t get(std::string_view header, HeaderField field) {
  return get_bytes(header.substr(field.offset), field.size);
}

void put(std::string& header, HeaderField field, std::uint64_t value) {
  put_bytes(header.data() + field.offset, field.size, value);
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

// A model that opens must save again.
std::vector<std::string> read_names(ByteReader& reader) {
  std::vector<std::string> names = reader.texts();
  for (const std::string& name : names) require_intact(is_utf8(name), "a name is not UTF-8");
  return names;
}

Record read_version1(ByteReader& reader, std::string_view type) {
  if (type == "LocalRegressor") return version1::read_local_regressor(reader);
  if (type == "LocalClassifier") return version1::read_local_classifier(reader);
  if (type == "AutoLWPLS") return version1::read_auto_lwpls(reader);
  if (type == "LocalModel") return version1::read_local_model(reader);
  if (type == "PrincipalCurve") return version1::read_principal_curve(reader);
  if (type == "ReciprocalCurves") return version1::read_reciprocal_curves(reader);
  if (type == "OnlineLWPLS") return version1::read_online_lwpls(reader);
  refuse("format version 1 has no model of type ", type);
}

// Fills `info`, and returns a reader that stands at the start of the model.
ByteReader open_container(std::string_view bytes, ModelInfo& info) {
  check_header(bytes.substr(0, kHeaderSize), bytes.size());
  const std::string_view body = bytes.substr(kHeaderSize);
  require_intact(crc32(body) == get(bytes, kChecksumField), "its checksum does not match");
  ByteReader reader(body);
  info.type = reader.text();
  info.metadata.feature_names = read_names(reader);
  info.metadata.class_labels = read_names(reader);
  info.metadata.python = reader.text();
  if (get(bytes, kVersionField) > 2) info.metadata.output_names = read_names(reader);
  return reader;
}

}  // namespace

void check_header(std::string_view header, std::uintmax_t file_size) {
  require(header.substr(0, kMagic.size()) == kMagic.substr(0, header.size()),
          "this is not a localdr model, or its first bytes are damaged");
  require(header.size() >= kHeaderSize, "the model is truncated: it has only ", file_size,
          " bytes");
  const std::uint64_t version = get(header, kVersionField);
  require_intact(version > 0, "its format version is 0");
  require(version <= kFormatVersion, "the model has format version ", version,
          ", from a newer release of localdr; this release reads up to version ", kFormatVersion);
  const std::uint64_t size = get(header, kSizeField);
  require(file_size >= size, "the model is truncated: it has ", file_size, " of ", size, " bytes");
  require_intact(file_size == size, "it is longer than its header says");
}

void seal(std::string& bytes) {
  put(bytes, kSizeField, bytes.size());
  put(bytes, kChecksumField, crc32(std::string_view(bytes).substr(kHeaderSize)));
}

std::string encode_model(std::string_view type, const Record& model, const Metadata& metadata,
                         Index n_features, Index n_classes) {
  require_names(metadata.feature_names, n_features, "feature_names");
  require_names(metadata.class_labels, n_classes, "class_labels");
  require_names(metadata.output_names, size_of(metadata.output_names), "output_names");
  const auto write = [&](ByteWriter& writer) {
    writer.text(type);
    writer.list(metadata.feature_names, &ByteWriter::text);
    writer.list(metadata.class_labels, &ByteWriter::text);
    writer.text(metadata.python);
    writer.list(metadata.output_names, &ByteWriter::text);
    version2::write_record(writer, model);
  };
  // Measuring first spares the copies that a growing string would make.
  ByteWriter counter;
  write(counter);
  std::string bytes(kMagic);
  bytes.reserve(kHeaderSize + counter.size());
  bytes.resize(kHeaderSize);
  put(bytes, kVersionField, kFormatVersion);
  ByteWriter writer(bytes);
  write(writer);
  seal(bytes);
  return bytes;
}

Record decode_model(std::string_view bytes, std::string_view type, Metadata* metadata) {
  ModelInfo info;
  ByteReader reader = open_container(bytes, info);
  require(info.type == type, "the model is of type ", info.type, ", not ", type);
  Record model =
      get(bytes, kVersionField) == 1 ? read_version1(reader, type) : version2::read_record(reader);
  reader.finish();
  if (metadata) *metadata = std::move(info.metadata);
  if (type == "OnlineLWPLS" && get(bytes, kVersionField) <= 2)
    version2::upgrade_online_lwpls(model);
  return model;
}

ModelInfo model_info(std::string_view bytes) {
  ModelInfo info;
  open_container(bytes, info);
  return info;
}

}  // namespace localdr
