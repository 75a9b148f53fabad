#include <algorithm>

#include "check.hpp"
#include "neighbors/bounded_searcher.hpp"
#include "regression/rows/row_store.hpp"

using namespace localdr;
using check::difference;
using check::random_matrix;

TEST(lower_bounds_find_the_nearest_rows) {
  for (const Index dimensions : {3, 33}) {
    const Matrix x =
        random_matrix(4100, dimensions, 6).lazyProduct(random_matrix(dimensions, 33, 7));
    const Matrix queries = random_matrix(2, 33, 8) + x.topRows(2);
    const NeighborIndex index(Embedding::euclidean({x, Vector::Ones(4100), false}), x);
    const RowStore rows(x);
    BoundedSearcher searcher(index, rows.matrix());
    searcher.start(queries, 12);
    Neighborhood found;
    searcher.neighbors(1, found);
    Vector distances = (x.rowwise() - queries.row(1)).rowwise().norm() / index.embedding().unit();
    std::sort(distances.begin(), distances.end());
    std::sort(found.distances.begin(), found.distances.end());
    CHECK(index.bounds() && index.bounds()->points().is_rough() == (dimensions == 33));
    CHECK(difference(as_vector(found.distances).head(12), distances.head(12)) < 1e-12);
  }
}
