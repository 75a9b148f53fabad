#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace localdr {

/// What a model file holds besides the numbers. All text is UTF-8.
struct Metadata {
  /// Empty, or the name of each input column.
  std::vector<std::string> feature_names;
  /// Empty, or the label of each class.
  std::vector<std::string> class_labels;
  /// JSON that only the Python module reads.
  std::string python;
};

/// The part of a model file that every type of model shares.
struct ModelInfo {
  /// The C++ class that opens it, such as "LocalRegressor".
  std::string type;
  Metadata metadata;
};

/// Throws std::invalid_argument if the bytes are truncated, damaged or from a newer release.
ModelInfo model_info(std::string_view bytes);

/// The bytes of a model file. Its header is checked before the rest is read.
std::string read_model_file(const std::filesystem::path& path);

/// Replaces `path` atomically: on failure an older file stays whole. It follows symbolic links,
/// and writes straight into a pipe or a device.
void write_model_file(const std::filesystem::path& path, std::string_view bytes);

/// Gives files to a model that has `to_bytes` and `from_bytes`.
template <class Model>
class Saveable {
 public:
  void save(const std::filesystem::path& path, const Metadata& metadata = {}) const {
    write_model_file(path, static_cast<const Model&>(*this).to_bytes(metadata));
  }

  static Model load(const std::filesystem::path& path) {
    return Model::from_bytes(read_model_file(path));
  }

 private:
  Saveable() = default;
  friend Model;
};

}  // namespace localdr
