#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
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
  /// Empty, or the name of each output.
  std::vector<std::string> output_names;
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

  /// The metadata of the file that the model came from, or the labels that it was fitted with.
  /// `save` and `to_bytes` write it for each field that their own argument leaves empty.
  const Metadata& metadata() const { return metadata_ ? *metadata_ : kNone; }
  void set_metadata(Metadata metadata) {
    metadata_ = std::make_shared<const Metadata>(std::move(metadata));
  }

 private:
  Saveable() = default;
  friend Model;

  Metadata completed(Metadata given) const {
    for (const auto names :
         {&Metadata::feature_names, &Metadata::class_labels, &Metadata::output_names}) {
      if ((given.*names).empty()) given.*names = metadata().*names;
    }
    if (given.python.empty()) given.python = metadata().python;
    return given;
  }

  static inline const Metadata kNone;
  // Shared, so that a copy of the model stays cheap.
  std::shared_ptr<const Metadata> metadata_;
};

}  // namespace localdr
