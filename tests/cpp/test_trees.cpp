// Principal trees through the public interface, and the parts that they are built from.

#include <cmath>
#include <localdr/principal_curve.hpp>
#include <localdr/principal_tree.hpp>
#include <vector>

#include "check.hpp"
#include "curves/tree/pruning.hpp"
#include "curves/tree/root.hpp"

using namespace localdr;
using check::difference;
using check::random_matrix;
using curves::Tree;

namespace {

// Three arms from the origin along the axes, of lengths 3, 2 and 1. Row i is on arm i % 3.
Matrix tripod(Index rows, double noise, unsigned seed = 1) {
  Matrix x = noise * random_matrix(rows, 3, seed);
  for (Index i = 0; i < rows; ++i)
    x(i, i % 3) += static_cast<double>((3 - i % 3) * i) / static_cast<double>(rows);
  return x;
}

Tree straight_tripod() {
  return Tree::spanning(Table(Matrix{{0, 0, 0}, {3, 0, 0}, {0, 2, 0}, {0, 0, 1}}), 2);
}

curves::Sample sample_of(const Matrix& x) {
  return {Table(x), curves::all_rows(Vector::Ones(x.rows()))};
}

}  // namespace

TEST(a_tree_recovers_the_arms_of_a_tripod) {
  for (unsigned seed = 1; seed <= 3; ++seed) {
    const auto tree = PrincipalTree::fit(tripod(600, 0.04, seed), {Vector{{0.0, 0.0, 1.0}}});
    CHECK((tree.parents() == std::vector<Index>{-1, 0, 0}));
    CHECK((tree.lineages() == std::vector<std::vector<Index>>{{0, 1}, {0, 2}}));
    const TreeLocations found = tree.locate(Matrix{{0, 0, 0.5}, {2, 0, 0}, {0, 1, 0}, {0, 9, 0}});
    CHECK((found.branch == IndexVector{{0, 1, 2, 2}}));
    CHECK(difference(found.progress.head(3), Vector{{0.5, 3.0, 2.0}}) < 0.15);
    CHECK((found.is_far == BoolVector{{false, false, false, true}}));
  }
}

TEST(threads_and_files_change_nothing) {
  const Matrix x = tripod(9000, 0.05);
  const auto tree = PrincipalTree::fit(x, {}, Vector(), {1, nullptr});
  CHECK(PrincipalTree::fit(x, {}, Vector(), {3, nullptr}).to_bytes() == tree.to_bytes());
  CHECK(PrincipalTree::from_bytes(tree.to_bytes()).project(x) == tree.project(x, {3, nullptr}));
  const TreeResamples resamples = tree.resample(tripod(450, 0.04), 3, 0, Vector(), {3, nullptr});
  CHECK(resamples.forks.size() == 1 && resamples.forks[0].parent == 0 &&
        resamples.forks[0].share == 1);
}

TEST(a_curve_reports_forks_and_far_rows) {
  const auto forked = PrincipalCurve::fit(tripod(200, 0.04));
  CHECK(forked.data_forks() && PrincipalCurve::from_bytes(forked.to_bytes()).data_forks());
  const auto bent = PrincipalCurve::fit(tripod(200, 0.04).leftCols(2));
  CHECK(!bent.data_forks());
  Report report;
  bent.curve().locate(Matrix{{1, 0}, {3, 3}}, {}, &report);
  CHECK(report.far_rows == 1);
}

TEST(bad_input_is_refused) {
  CHECK_REFUSED(PrincipalTree::fit(tripod(1, 0)), "at least 2 rows");
  CHECK_REFUSED(PrincipalTree::fit(tripod(9, 0), {Matrix::Zero(1, 2)}), "start");
  CHECK_REFUSED(PrincipalTree::fit(tripod(9, 0), {Matrix(0, 3)}), "no rows");
  CHECK_REFUSED(PrincipalTree::fit(tripod(9, 0)).resample(tripod(9, 0), 0), "n_resamples");
}

// Kruskal's way: a link is in the tree if no path of shorter ones joins its ends.
TEST(the_spanning_tree_is_the_shortest) {
  for (unsigned seed = 1; seed <= 5; ++seed) {
    const Table points(random_matrix(25, 3, seed));
    Matrix links(25, 25);
    for (Index i = 0; i < links.size(); ++i)
      links(i / 25, i % 25) = curves::distance_between(points, i / 25, points, i % 25);
    Matrix longest = links;
    for (Index via = 0; via < 25; ++via) {
      for (Index a = 0; a < 25; ++a)
        longest.row(a) = longest.row(a).cwiseMin(longest.row(via).cwiseMax(longest(a, via)));
    }
    const double length = (links.array() == longest.array()).select(links, 0.0).sum() / 2;
    const Tree tree = Tree::spanning(points, 1);
    CHECK(std::abs(tree.length() - length) < 1e-12);
    for (const curves::Branch& branch : tree.branches)
      CHECK(tree.at(branch.from).size() != 2 && tree.at(branch.to).size() != 2);
  }
}

TEST(a_fork_that_loses_a_branch_becomes_one_curve) {
  Tree tree = straight_tripod();
  tree.contract(tree.at(3).front());
  CHECK(tree.size() == 1 && tree.length() == 5);
}

TEST(a_branch_stays_only_if_it_leads_rows_clear_of_the_scatter) {
  Tree tree = straight_tripod();
  CHECK(!prune(tree, sample_of(tripod(300, 0.05))));
  CHECK(prune(tree, sample_of(tripod(300, 0.7))) && tree.length() == 5);
}
