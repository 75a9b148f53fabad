#pragma once

#include "curves/tree/tree.hpp"

namespace localdr::curves {

/// Whether a round keeps each branch's df, or chooses them as a principal curve does.
enum class BranchDf { kKeep, kChoose };

/// One round of Hastie and Stuetzle's algorithm: smooths the rows of each branch on their arc
/// lengths, and closes the forks again. The shape stays.
void smooth_branches(Tree& tree, const Table& points, const Vector& weights, BranchDf df, Job& job);

/// Takes a tree that fits a sample, in the coordinates along `axes`, on to all rows and columns.
Tree fit_tree(Tree tree, const Table& axes, const Cloud& cloud, Job& job);

}  // namespace localdr::curves
