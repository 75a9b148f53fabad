#pragma once

#include <optional>

#include "curves/tree/tree.hpp"

namespace localdr::curves {

/// The tree with every branch running away from the root, and after its parent. The root is node 0,
/// and branch b leads to node b + 1.
///
/// The root is the median of the places of `start` along the branch that holds most of them. It
/// moves to an end, a fork or a sharp corner if the rows between would be no branch of their own.
/// Without `start`, it is an end of the longest path.
Tree rooted(Tree tree, const Cloud& cloud, const std::optional<Table>& start, Job& job);

/// The branch before this one in a rooted tree, or −1 if it begins at the root.
inline Index parent_of(const Branch& branch) { return branch.from - 1; }

/// The distance of each node from the root of a rooted tree.
Vector node_depths(const Tree& tree);

}  // namespace localdr::curves
