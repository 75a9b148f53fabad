#include <cmath>
#include <limits>
#include <localdr/localdr.hpp>
#include <thread>
#include <vector>

#include "allocations.hpp"
#include "check.hpp"

using namespace localdr;
using check::difference;
using check::random_matrix;

namespace {

constexpr Method kMethods[] = {Method::kPls, Method::kPcr, Method::kPca, Method::kFa};
const Execution kOneThread{1, {}};

LocalOptions options_for(Method method, Index components, std::optional<Index> neighbors = 30) {
  LocalOptions options;
  options.method = method;
  options.n_components = components;
  options.n_neighbors = neighbors;
  return options;
}

Matrix curved(const Matrix& x) { return x.col(0).array().sin() + x.col(1).array(); }

}  // namespace

TEST(every_method_recovers_a_plane) {
  const Matrix factors = random_matrix(90, 2, 1);
  const Matrix x = factors.lazyProduct(random_matrix(2, 7, 2));
  const Matrix y = factors.lazyProduct(random_matrix(2, 2, 3));
  for (const Method method : kMethods) {
    LocalRegressor model(options_for(method, 2));
    model.fit(x.topRows(80), y.topRows(80));
    CHECK(difference(model.predict(x.bottomRows(10)), y.bottomRows(10)) < 1e-6);
  }
}

TEST(shortcuts_agree_with_the_direct_fit) {
  for (const Index columns : {5, 24, 70}) {
    const Matrix x = random_matrix(100, columns, 4);
    const Matrix query = random_matrix(1, columns, 5);
    for (const std::optional<Index> neighbors : {std::optional<Index>(40), {}}) {
      LocalRegressor model(options_for(Method::kPls, 4, neighbors));
      model.fit(x, curved(x));
      const LocalModel direct = model.local_model(query.transpose());
      CHECK(difference(model.predict(query), direct.predict(query)) < 1e-9);
      CHECK(difference(model.diagnose(query).coef, direct.coef) < 1e-9);
    }
  }
}

TEST(the_tree_finds_the_nearest_rows) {
  const Matrix x = random_matrix(6000, 3, 6);
  const Matrix queries = random_matrix(5, 3, 7);
  LocalOptions options = options_for(Method::kPls, 1, 12);
  options.scale = false;
  options.extrapolation = Extrapolation::kLinear;
  const Neighbors found = LocalRegressor(options).fit(x, curved(x)).kneighbors(queries);
  for (Index i = 0; i < queries.rows(); ++i) {
    Vector distances = (x.rowwise() - queries.row(i)).rowwise().norm();
    std::sort(distances.begin(), distances.end());
    CHECK(difference(found.distances.row(i), distances.head(12).transpose()) < 1e-12);
  }
}

TEST(threads_change_no_bit) {
  const Matrix x = random_matrix(60, 20, 8);
  for (const Method method : kMethods) {
    LocalRegressor model(options_for(method, 2));
    const Matrix expected = model.fit(x, curved(x), Vector(), kOneThread).predict(x, kOneThread);
    model.fit(x, curved(x), Vector(), {3, {}});
    std::vector<Matrix> results(2);
    std::thread other([&] { results[0] = model.predict(x, {2, {}}); });
    results[1] = model.predict(x, {3, {}});
    other.join();
    CHECK(results[0] == expected && results[1] == expected);
  }
}

TEST(more_queries_need_no_more_allocations) {
  for (const Index columns : {5, 40}) {
    const Matrix x = random_matrix(60, columns, 9);
    const Matrix queries = random_matrix(24, columns, 10);
    for (const Method method : kMethods) {
      for (const std::optional<Index> neighbors : {std::optional<Index>(30), {}}) {
        LocalOptions options = options_for(method, 2, neighbors);
        options.max_iter = 6;
        const LocalRegressor model = LocalRegressor(options).fit(x, curved(x));
        const auto allocations = [&](const Matrix& batch) {
          const long before = allocation_count();
          model.predict(batch, kOneThread);
          return allocation_count() - before;
        };
        CHECK(allocations(queries.replicate(5, 1)) == allocations(queries.replicate(2, 1)));
      }
    }
  }
}

TEST(a_cancelled_fit_changes_nothing) {
  const Matrix x = random_matrix(50, 4, 11);
  LocalRegressor model;
  const Matrix before = model.fit(x, curved(x)).predict(x);
  bool cancelled = false;
  try {
    model.fit(x, x, Vector(), {2, [](Index done, Index total) { return done < total; }});
  } catch (const Cancelled&) {
    cancelled = true;
  }
  CHECK(cancelled && model.predict(x) == before);
}

TEST(a_copy_does_not_see_added_rows) {
  const Matrix x = random_matrix(50, 4, 12);
  const Matrix y = curved(x);
  LocalRegressor model;
  const LocalRegressor copy = model.fit(x.topRows(40), y.topRows(40));
  const Matrix before = copy.predict(x);
  model.partial_fit(x.bottomRows(10), y.bottomRows(10));
  CHECK(model.n_samples() == 50 && copy.n_samples() == 40 && copy.predict(x) == before);
}

TEST(a_typo_and_a_gap_do_no_harm) {
  const Matrix factors = random_matrix(130, 2, 14);
  Matrix x = factors.lazyProduct(random_matrix(2, 6, 15)) + 0.01 * random_matrix(130, 6, 16);
  const Matrix truth = factors.col(0) - factors.col(1);
  Matrix y = truth;
  y(7, 0) = -999;
  x(9, 1) = x(125, 2) = y(11, 0) = std::numeric_limits<double>::quiet_NaN();
  LocalRegressor model;
  model.fit(x.topRows(100), y.topRows(100));
  y(110, 0) = 500;
  model.partial_fit(x.middleRows(100, 20), y.middleRows(100, 20));
  const std::vector<Outlier> outliers = model.outliers();
  CHECK(outliers.size() == 2 && outliers[0].row == 7 && outliers[1].row == 110);
  const LocalRegressor loaded = LocalRegressor::from_bytes(model.to_bytes());
  CHECK(difference(loaded.predict(x.bottomRows(10)), truth.bottomRows(10)) < 0.1);
  CHECK(loaded.diagnose(x.bottomRows(10)).n_missing.sum() == 1);
}

TEST(bad_input_is_named) {
  Matrix x = random_matrix(20, 3, 13);
  LocalRegressor model;
  CHECK_REFUSED(model.predict(x), "not been fitted");
  model.fit(x, curved(x));
  CHECK_REFUSED(model.predict(x.leftCols(2)), "3 columns");
  CHECK_REFUSED(model.fit(x, x.topRows(5)), "same number of rows");
  CHECK_REFUSED(LocalRegressor(options_for(Method::kPls, 0)), "n_components");
  x(4, 2) = std::numeric_limits<double>::infinity();
  CHECK_REFUSED(model.predict(x), "X contains infinity at row 4, column 2");
}
