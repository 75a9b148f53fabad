#pragma once

#include <localdr/types.hpp>
#include <string_view>

/// Opens a model of any type, makes its main calls, and returns its result for the same three rows
/// as `queries` in tests/saved_models.py. Throws std::invalid_argument if the bytes are refused.
localdr::Matrix use_model(std::string_view bytes);
