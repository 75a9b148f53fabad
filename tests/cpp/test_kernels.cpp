// Every instruction set that this processor runs, against plain loops.

#include <cmath>
#include <cstring>
#include <vector>

#include "check.hpp"
#include "linalg/table.hpp"

using namespace localdr;
using check::difference;
using check::random_matrix;

namespace {

std::vector<const simd::Kernels*> instruction_sets() {
  std::vector<const simd::Kernels*> sets;
  for (const auto* set = simd::available_kernels(); *set; ++set) sets.push_back(*set);
  return sets;
}

// Sizes on both sides of every tile and vector width.
constexpr Index kSizes[] = {1, 2, 3, 5, 8, 13, 33, 100};

}  // namespace

TEST(products_match_plain_loops) {
  for (const Index m : kSizes) {
    for (const Index n : kSizes) {
      for (const Index k : {1, 7, 300}) {
        const Table a(random_matrix(m, k, 1));
        const Table b(random_matrix(k, n, 2));
        const Table b_transposed(b.matrix().transpose());
        const Matrix expected = a.matrix().lazyProduct(b.matrix());
        for (const auto* set : instruction_sets()) {
          Table c(m, n);
          set->linear.multiply_transposed(a.in(), b_transposed.in(), c.out(), m, n, k);
          CHECK(difference(c.matrix(), expected) < 1e-12);
          set->linear.multiply(a.left(), b.right(), c.out(), m, n, k, simd::Store::kAdd);
          CHECK(difference(c.matrix(), 2 * expected) < 1e-12);
          set->linear.multiply(a.left(), b.right(), c.out(), m, n, k, simd::Store::kAssign);
          CHECK(difference(c.matrix(), expected) < 1e-12);
        }
      }
    }
  }
}

TEST(scatter_products_match_plain_loops) {
  for (const Index m : kSizes) {
    for (const Index n : kSizes) {
      const Table a(random_matrix(m, n, 1));
      const Table x(random_matrix(1, n, 2));
      const Matrix scores = x.matrix().lazyProduct(a.matrix().transpose());
      for (const auto* set : instruction_sets()) {
        Table out = x;
        set->linear.scatter_product(a.in(), x.data(), out.data(), m, n);
        CHECK(difference(out.matrix(), scores.lazyProduct(a.matrix())) < 1e-11);
      }
    }
  }
}

TEST(products_of_pairs_match_plain_loops) {
  for (const Index n : kSizes) {
    for (const Index k : {1, 7, 300}) {
      const Matrix left = random_matrix(7, 2 * k, 1);
      const Matrix right = random_matrix(2 * k, n, 2);
      const auto pair_of = [](double first, double second) {
        const float pair[] = {static_cast<float>(first), static_cast<float>(second)};
        double slot = 0;
        std::memcpy(&slot, pair, sizeof slot);
        return slot;
      };
      Table a(7, k);
      Table b(k, n);
      for (Index step = 0; step < k; ++step) {
        for (Index i = 0; i < 7; ++i)
          a(i, step) = pair_of(left(i, 2 * step), left(i, 2 * step + 1));
        for (Index j = 0; j < n; ++j)
          b(step, j) = pair_of(right(2 * step, j), right(2 * step + 1, j));
      }
      for (const auto* set : instruction_sets()) {
        Table c(7, n);
        set->linear.multiply_pairs(a.left(), b.right(), c.out(), 7, n, k);
        CHECK(difference(c.matrix(), left.lazyProduct(right)) < 1e-4);
      }
    }
  }
}

TEST(vector_kernels_match_plain_loops) {
  for (const Index n : kSizes) {
    const Table x(random_matrix(2, n, 3));
    for (const auto* set : instruction_sets()) {
      CHECK(std::abs(set->linear.dot(x.data(0), x.data(1), n) - (x.row(0) * x.row(1)).sum()) <
            1e-12);
      const double square =
          set->neighbors.squared_distance(x.data(0), x.data(1), x.data(0), x.data(1), n);
      CHECK(std::abs(square - ((x.row(0) - x.row(1)) * x.row(0)).square().sum()) < 1e-11);
      Table y = x;
      set->linear.axpy(0.5, x.data(0), y.data(1), n);
      CHECK((y.row(1) - x.row(1) - 0.5 * x.row(0)).abs().maxCoeff() < 1e-14);
      const double factors[] = {1.0, 0.5};
      set->linear.subtract_outer(y.out(), factors, x.data(0), 2, n);
      CHECK(y.row(0).abs().maxCoeff() == 0 && (y.row(1) - x.row(1)).abs().maxCoeff() < 1e-14);
    }
  }
}

TEST(symmetric_kernels_match_plain_loops) {
  for (const Index n : kSizes) {
    const Matrix root = random_matrix(n, 2 * n, 1);
    const Table a(root.lazyProduct(root.transpose()));
    const Table x(random_matrix(1, n, 2));
    Table with_side(n, n + 1);
    with_side.matrix() << a.matrix(), x.matrix().transpose();
    for (const auto* set : instruction_sets()) {
      for (const auto multiply : {set->symmetric.multiply, set->symmetric.multiply_backward}) {
        Table y(1, n);
        multiply(a.in(), x.data(), y.data(), n);
        CHECK(difference(y.matrix(), x.matrix().lazyProduct(a.matrix())) < 1e-10);
        CHECK(Row(y.data(), y.stride()).tail(y.stride() - n).isZero(0));
      }
      Table u(n, n + 1);
      CHECK(set->symmetric.factor(with_side.in(), u.out(), 0, n, n + 1));
      const Matrix upper = u.matrix().triangularView<Eigen::Upper>();
      CHECK(difference(upper.leftCols(n).transpose().lazyProduct(upper), with_side.matrix()) <
            1e-10);
      u = a;
      u(n - 1, n - 1) = 0;
      CHECK(!set->symmetric.factor(u.in(), u.out(), 0, n, n));
    }
  }
}

TEST(a_split_keeps_the_order_and_may_overwrite_its_values) {
  for (const Index n : kSizes) {
    const std::vector<double> values = as_list((3 * random_matrix(n, 1, 1)).col(0).array().round());
    std::vector<double> below;
    std::vector<double> above;
    for (const double value : values) {
      if (value != 0) (value < 0 ? below : above).push_back(value);
    }
    for (const auto* set : instruction_sets()) {
      std::vector<double> low = values;
      std::vector<double> high(n);
      const simd::Sides count = set->neighbors.split(low.data(), n, 0, low.data(), high.data());
      low.resize(count.below);
      high.resize(count.above);
      CHECK(low == below && high == above);
    }
  }
}

TEST(online_kernels_match_plain_loops) {
  for (const Index n : kSizes) {
    const Table x(random_matrix(1, n, 4));
    const Table y(random_matrix(1, 3, 5));
    const Table upper(Matrix(random_matrix(n, n, 6).triangularView<Eigen::Upper>()));
    for (const auto* set : instruction_sets()) {
      Table xx(n, n);
      Table yx(3, n);
      set->online.add_to_scatter(xx.out(), yx.out(), x.data(), y.data(), 3, n);
      const Matrix outer = y.matrix().transpose().lazyProduct(x.matrix());
      const Matrix excess = xx.matrix() - x.matrix().transpose().lazyProduct(x.matrix());
      CHECK(difference(yx.matrix(), outer) < 1e-14);
      CHECK(Matrix(excess.triangularView<Eigen::Lower>()).isZero(1e-14));

      Table product(1, n);
      const double norm = set->online.multiply_upper(x.data(), upper.in(), product.data(), n);
      CHECK(difference(product.matrix(), x.matrix().lazyProduct(upper.matrix())) < 1e-12);
      CHECK(std::abs(norm / product.matrix().squaredNorm() - 1) < 1e-14);

      const Table rows(outer);
      set->online.add_scaled_rows(2, y.data(), rows.in(), yx.out(), 3, n);
      for (Index i = 0; i < 3; ++i) {
        CHECK(difference(yx.matrix().row(i), (1 + 2 * y(0, i)) * outer.row(i)) < 1e-13);
      }
    }
  }
}

TEST(exp_is_right_to_rounding_and_underflows_to_zero) {
  for (const auto* set : instruction_sets()) {
    const Vector x = Vector::LinSpaced(10007, -707, 0);
    Vector y = x;
    set->linear.exp(y.data(), y.size());
    for (Index i = 0; i < x.size(); ++i) CHECK(std::abs(y[i] / std::exp(x[i]) - 1) < 1e-15);
    double tiny[] = {-709, -1e300, -HUGE_VAL};
    set->linear.exp(tiny, 3);
    CHECK(tiny[0] == 0 && tiny[1] == 0 && tiny[2] == 0);
  }
}
