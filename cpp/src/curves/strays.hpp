#pragma once

#include <initializer_list>

#include "curves/cloud.hpp"

namespace localdr::curves {

/// The selection without the rows that are isolated in any of the blocks. A curve is a
/// least-squares fit and would make a detour to such a row, or start out wrong because of it.
/// A sparse tail is not isolated, nor is a group or a weight of more than 2% of the rows.
Selection without_strays(std::initializer_list<const MatrixView*> blocks, Selection selection);

/// The same for clouds that hold the selected rows.
Selection without_strays(const Cloud& x, const Cloud& y, const Selection& selection);

}  // namespace localdr::curves
