#include <algorithm>
#include <cmath>
#include <localdr/localdr.hpp>
#include <utility>

#include "check.hpp"
#include "regression/screening/company.hpp"
#include "support/chance.hpp"
#include "support/robust.hpp"

using namespace localdr;
using check::random_matrix;

namespace {

std::vector<double> normal_values(Index count, unsigned seed) {
  return as_list(random_matrix(count, 1, seed));
}

Run run_of(Index alike) {
  Run run;
  while (!run.is_full()) run.add(run.count < alike);
  return run;
}

// How many of the rows that `is_off` picks count as real, as a share.
template <class IsOff>
double share_with_company(unsigned seed, IsOff is_off) {
  const Matrix x = random_matrix(500, 4, seed);
  Matrix y = 0.1 * random_matrix(500, 1, seed + 100);
  std::vector<Suspect> suspects;
  for (Index row = 0; row < x.rows(); ++row) {
    if (!is_off(row, x(row, 0))) continue;
    y(row, 0) += 10;
    suspects.push_back({{row, Outlier::Reason::kReference, 0, y(row, 0), 0}, 14});
  }
  const Samples samples(x, y, Vector());
  const ColumnModel columns(x);
  Company company(samples, columns, first_numbers(x.rows()), samples.groups, Company::Order::kTime);
  const std::vector<bool> real = company.are_real(suspects, {as_list(y), x.col(1), {}});
  return static_cast<double>(std::count(real.begin(), real.end(), true)) /
         static_cast<double>(real.size());
}

}  // namespace

TEST(the_robust_scale_is_the_standard_deviation_despite_wild_values) {
  Vector sizes = 3 * random_matrix(4000, 1, 1).cwiseAbs();
  CHECK(std::abs(robust_scale(as_list(sizes)) - 3) < 0.15);
  sizes.head(100).setConstant(1e9);
  CHECK(robust_scale(as_list(sizes)) < 3.4);
}

TEST(a_repeated_value_counts_as_often_as_ordinary_ones_repeat) {
  std::vector<double> values = normal_values(100, 1);
  values.resize(1000, 0.0);
  values.push_back(std::nan(""));
  CHECK(size_of(without_repeats(values)) == 101);
  std::vector<double> grades(300);
  for (Index i = 0; i < size_of(grades); ++i) grades[i] = static_cast<double>(i % 10);
  grades.resize(1000, -1.0);
  CHECK(size_of(without_repeats(grades)) == 330);
}

TEST(a_code_is_far_however_frequent_and_no_ordinary_value_is) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::vector<double> values = normal_values(7 + 20 * static_cast<Index>(seed), seed);
    const auto [least, most] =
        std::minmax({as_vector(values).minCoeff(), as_vector(values).maxCoeff()});
    values.resize(values.size() * (1 + seed % 4) + 1, -9999.0);
    const OrdinaryRange range(values);
    CHECK(range.is_far(-9999));
    CHECK(range.spans_to(least) + range.spans_to(most) == 0);
  }
}

TEST(levels_say_little_about_what_is_far) {
  CHECK(!OrdinaryRange({20, 20, 25, 20, 25, 80}).is_far(80));
  CHECK(!OrdinaryRange({0, 0, 0, 0, 1e6}).is_far(1e6));
  CHECK(OrdinaryRange({0, 0, 0, 1, -9999, -9999}).is_far(-9999));
}

TEST(the_chance_of_hits_is_the_binomial_tail) {
  CHECK(std::abs(chance_of_hits(8, 10, 0.5) - (45.0 + 10 + 1) / 1024) < 1e-15);
  CHECK(std::abs(chance_of_hits(1, 5, 0.01) - (1 - std::pow(0.99, 5))) < 1e-15);
  CHECK(chance_of_hits(0, 20, 0) == 1);
}

TEST(a_larger_shift_must_last_longer) {
  const auto rows_needed = [](double size) {
    Index rows = 1;
    while (!is_beyond_chance(chance_of_run(run_of(rows - 1), {}, 0), size)) ++rows;
    return rows;
  };
  CHECK(rows_needed(1) > 3);
  CHECK(rows_needed(1) < rows_needed(100));
  CHECK(rows_needed(100) < rows_needed(1e4));
  CHECK(chance_of_run(run_of(2), run_of(3), 0) == chance_of_run(run_of(5), {}, 0));
}

TEST(a_regime_and_a_lasting_shift_have_company_and_scattered_mistakes_do_not) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    CHECK(share_with_company(seed, [](Index /*row*/, double x) { return x > 1.8; }) == 1);
    CHECK(share_with_company(seed, [](Index row, double /*x*/) { return row >= 485; }) == 1);
    CHECK(share_with_company(seed, [](Index row, double /*x*/) { return row % 25 == 0; }) < 0.1);
  }
}

TEST(a_report_names_the_readings_that_were_repaired) {
  const Matrix factors = random_matrix(210, 2, 1);
  Matrix x = factors.lazyProduct(random_matrix(2, 12, 2)) + 0.01 * random_matrix(210, 12, 3);
  LocalRegressor model;
  model.fit(x.topRows(200), factors.col(0).head(200));
  const double right = std::exchange(x(203, 7), x(203, 7) + 5);
  Report report;
  const Matrix predicted = model.predict(x.bottomRows(10), {}, &report);
  CHECK(check::difference(predicted, factors.col(0).tail(10)) < 0.1);
  CHECK(size_of(report.repairs) == 1);
  for (const Outlier& repair : report.repairs)
    CHECK((repair.row == 3 && repair.column == 7 && std::abs(repair.expected - right) < 0.05));
}
