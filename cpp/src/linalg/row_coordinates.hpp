#pragma once

#include <optional>

#include "linalg/table.hpp"

namespace localdr {

/// Rows with the same inner products as these, in little more columns than there are rows. They
/// come from a Cholesky factor of the products, so each is off by a millionth of what the dominant
/// axes leave of it. That is enough to compare models. It is empty if the factor does not exist.
std::optional<Table> row_coordinates(Table rows);

}  // namespace localdr
