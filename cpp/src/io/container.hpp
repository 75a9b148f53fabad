#pragma once

// A model file: a header, what every type of model shares, and the model in the encoding of the
// header's version. docs/reference/model-files.md describes it.

#include <cstdint>
#include <string>
#include <string_view>

#include "io/record.hpp"
#include "localdr/model_file.hpp"

namespace localdr {

/// Raise this when a released field changes its meaning, or a release could not use a new file.
constexpr std::uint32_t kFormatVersion = 3;

constexpr std::size_t kHeaderSize = 24;

/// Refuses metadata that does not fit the model, which Python could not open.
std::string encode_model(std::string_view type, const Record& model, const Metadata& metadata,
                         Index n_features, Index n_classes = 0);

/// The model in a file of any version, as the record that the current version holds.
Record decode_model(std::string_view bytes, std::string_view type, Metadata* metadata = nullptr);

/// Checks a header against the size of the whole file.
void check_header(std::string_view header, std::uintmax_t file_size);

/// Stores the size and checksum of what follows the header.
void seal(std::string& bytes);

}  // namespace localdr
