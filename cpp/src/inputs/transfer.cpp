#include "inputs/transfer.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "inputs/column_model.hpp"
#include "inputs/labels.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "support/job.hpp"
#include "support/order_statistics.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// Fewer pairs cannot show how uncertain their own result is. More add only time.
constexpr Index kFewestPairs = 5;
constexpr Index kMostPairs = 300;
// Gains are smoothed, and differences changed at random, over this many stretches of a spectrum.
constexpr Index kStretches = 8;
// A hole this many times as wide as the usual step between wavelengths is not bridged.
constexpr double kWidestStep = 3;
// A pair is wrong if it fits this many times worse than the others, or than it would elsewhere.
// Among right pairs on real instruments, both ratios were seldom above six.
constexpr double kClearlyApart = 10;

// A new column as a mixture of two old ones.
struct Source {
  Index first = -1;
  Index second = -1;
  double share = 0;
};

Source between_wavelengths(const Layout& old_layout, double wavelength) {
  const Vector& old = old_layout.wavelengths();
  for (const Span& span : old_layout.spans()) {
    const Index* columns = &old_layout.order()[span.start];
    const double usual = std::abs(old[columns[span.size - 1]] - old[columns[0]]) /
                         static_cast<double>(std::max<Index>(span.size - 1, 1));
    for (Index j = 0; j + 1 < span.size; ++j) {
      const double step = old[columns[j + 1]] - old[columns[j]];
      const double share = (wavelength - old[columns[j]]) / step;
      if (share >= 0 && share <= 1 &&
          (std::abs(step) <= kWidestStep * usual || share * (1 - share) == 0))
        return {columns[j], columns[j + 1], share};
    }
  }
  return {};
}

std::vector<Source> sources_of(const Layout& layout, const Layout& old_layout) {
  const Index cols = layout.given_cols();
  const Labels labels(layout.labels());
  const Labels old_labels(old_layout.labels());
  const bool by_label = !labels.are_positions() && !old_labels.are_positions();
  const bool by_wavelength = layout.wavelengths().size() > 0 && old_layout.wavelengths().size() > 0;
  require(by_label || by_wavelength || cols == old_layout.given_cols(), "X_new has ", cols,
          " columns and X_old has ", old_layout.given_cols(),
          "; they can differ only if both have wavelengths, such as a frame's column labels");
  const std::vector<Index> same = by_label        ? find_labels(labels, old_labels)
                                  : by_wavelength ? std::vector<Index>(cols, -1)
                                                  : first_numbers(cols);
  std::vector<Source> sources(cols);
  for (Index j = 0; j < cols; ++j) {
    sources[j] = same[j] < 0 && by_wavelength
                     ? between_wavelengths(old_layout, layout.wavelengths()[j])
                     : Source{same[j], same[j], 0};
  }
  return sources;
}

// A model can do without some of its wavelengths, but another column may matter greatly.
void require_other_columns(const std::vector<Source>& sources, const Layout& old_layout) {
  std::vector<bool> is_found(old_layout.given_cols());
  for (const Source& source : sources) {
    if (source.first >= 0) is_found[source.first] = true;
  }
  const Vector& wavelengths = old_layout.wavelengths();
  for (const Index column : old_layout.order()) {
    if (is_found[column] || (wavelengths.size() > 0 && !std::isnan(wavelengths[column]))) continue;
    refuse("X_new lacks the column '",
           old_layout.labels().empty() ? std::to_string(column) : old_layout.labels()[column],
           "', which the model uses");
  }
}

Matrix resampled(const MatrixView& rows, const std::vector<Source>& sources) {
  Matrix result = Matrix::Constant(rows.rows(), size_of(sources), kGap);
  for (Index j = 0; j < result.cols(); ++j) {
    const auto [first, second, share] = sources[j];
    if (first >= 0) result.col(j) = rows.col(first) + share * (rows.col(second) - rows.col(first));
  }
  return result;
}

Matrix centered(const MatrixView& rows) { return rows.rowwise() - rows.colwise().mean(); }

// The new spread over the old, around each channel of a spectrum. Other columns keep their units.
RowArray gains_of(const Matrix& old_scans, const Matrix& scans, const std::vector<Span>& spans) {
  const RowArray before = old_scans.colwise().squaredNorm();
  const RowArray after = scans.colwise().squaredNorm();
  RowArray gains = RowArray::Ones(before.size());
  for (const auto& [start, size, is_spectrum] : spans) {
    const Index reach = size / kStretches / 2;
    for (Index j = start; j < start + size && is_spectrum; ++j) {
      const auto around =
          Eigen::seq(std::max(j - reach, start), std::min(j + reach, start + size - 1));
      if (before(around).sum() > 0)
        gains[j] = std::sqrt(after(around).sum() / before(around).sum());
    }
  }
  return gains;
}

// Refuses rows that are not in the same order. Both are centered, and in units of each column's
// spread.
void require_pairs(const Matrix& old_scans, const Matrix& scans) {
  // Rows that are paired by chance have no correlation. Real pairs have above 0.8.
  constexpr double kLeastCorrelation = 0.5;
  const Index m = scans.rows();
  Table products;
  multiply_by_transpose(Table(scans), Table(old_scans), products);
  const auto distance = [&](Index i, Index k) {
    return scans.row(i).squaredNorm() + old_scans.row(k).squaredNorm() - 2 * products(i, k);
  };
  double own = 0;
  for (Index i = 0; i < m; ++i) own += distance(i, i);
  const double by_chance = scans.squaredNorm() + old_scans.squaredNorm();
  require(own <= (1 - kLeastCorrelation) * by_chance,
          "the rows of X_new and X_old do not vary together; they must be scans of the same "
          "samples, in the same order");
  for (Index i = 0; i < m; ++i) {
    for (Index k = 0; k < i; ++k) {
      const double both = distance(i, i) + distance(k, k);
      require(kClearlyApart * (distance(i, k) + distance(k, i)) >= both ||
                  kClearlyApart * 2 * (own - both) >= both * static_cast<double>(m - 2),
              "rows ", k, " and ", i, " of X_new seem to be rows ", i, " and ", k,
              " of X_old; both must have the same samples in the same order");
    }
  }
}

// The rows less their median, over their median distance from it. One bad scan moves neither.
Matrix typical_deviations(Matrix rows) {
  OrderStatistics order;
  for (auto column : rows.colwise()) {
    const Vector values = column;
    column.array() -= order.median(values.data(), values.size());
  }
  const Vector norms = rows.rowwise().norm();
  const double typical = order.median(norms.data(), norms.size());
  return rows / (typical > 0 ? typical : norms.maxCoeff());
}

void require_no_bad_scan(const Matrix& old_scans, const Matrix& scans) {
  constexpr double kNegligibleDistance = 0.03;
  const Matrix old_deviations = typical_deviations(old_scans);
  const Vector distances = (typical_deviations(scans) - old_deviations).rowwise().norm();
  const std::vector<Index> order = ranked(distances);
  const Index worst = order.back();
  const double others =
      std::max(distances[order[order.size() - 2]],
               kNegligibleDistance * std::max(old_deviations.row(worst).norm(), 1.0));
  require(!(distances[worst] > kClearlyApart * others), "row ", worst,
          " of X_new differs from that of X_old far more than any other does; it seems to be "
          "another sample, or a bad scan");
}

// The part of each row that no weighted mean of the others explains. A new sample has as much.
Matrix unexplained(const Matrix& rows) {
  constexpr double kRidge = 1e-6;
  Table products;
  multiply_by_transpose(Table(rows), Table(rows), products);
  const double total = rows.squaredNorm();
  const Index m = rows.rows();
  // A large constant makes the weights sum to 1.
  products.matrix() = products.matrix().array() + total;
  products.matrix().diagonal().array() += kRidge * total;
  const std::optional<Table> inverse =
      solve_positive_definite(products, Table(Matrix::Identity(m, m)));
  if (!inverse) return rows;
  Table parts;
  multiply(*inverse, Table(rows), parts);
  return inverse->matrix().diagonal().cwiseInverse().asDiagonal() * parts.matrix();
}

// Each row gets a mixture of the known differences. For those that have not been seen, it gets two
// unexplained parts whose signs change slowly along the row, which points them in new directions.
void add_differences(const Matrix& differences, Matrix& rows) {
  const double turn = 2 * std::acos(-1.0);
  const Index m = differences.rows();
  const Table known(differences);
  const Matrix parts = unexplained(differences);
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): transfers are repeatable
  const auto angle = [&] { return turn * std::ldexp(static_cast<double>(random()), -32); };
  RowArray mixture(m);
  Table sum(1, rows.cols());
  const RowArray places = RowArray::LinSpaced(rows.cols(), 0, kStretches);
  for (auto row : rows.rowwise()) {
    for (double& weight : mixture)
      weight = std::cos(angle()) * std::sqrt(2.0 / static_cast<double>(m - 1));
    combine_rows(mixture.data(), known, m, sum.data());
    RowArray phases = RowArray::Constant(rows.cols(), angle());
    for (Index k = 0; k < kStretches; ++k)
      phases += (angle() - turn / 2) * (places - static_cast<double>(k)).max(0.0).min(1.0);
    const Index first = static_cast<Index>(random()) % m;
    const Index second = (first + 1 + static_cast<Index>(random()) % (m - 1)) % m;
    row.array() += sum.row() + phases.cos() * parts.row(first).array() +
                   phases.sin() * parts.row(second).array();
    checkpoint();
  }
}

}  // namespace

Matrix transferred(const MatrixView& rows, const Layout& old_layout, const MatrixView& old_scans,
                   const Layout& layout, const MatrixView& scans) {
  require(scans.rows() == old_scans.rows(),
          "X_new and X_old must have the same samples in the same order, got ", scans.rows(),
          " and ", old_scans.rows(), " rows");
  require(scans.rows() >= kFewestPairs, "transfer needs scans of at least ", kFewestPairs,
          " samples, got ", scans.rows());
  const std::vector<Source> sources = sources_of(layout, old_layout);
  Matrix result = resampled(rows, sources);
  Matrix before = resampled(old_scans, sources);
  require_other_columns(sources, old_layout);

  // Channels that lack a counterpart, or any value, are done without. A column beside a spectrum
  // was not measured by the instrument, and stays as it is.
  std::vector<bool> is_measured(old_layout.given_cols());
  for (Index j = 0; j < size_of(old_layout.order()); ++j)
    is_measured[old_layout.order()[j]] = old_layout.channels() == 0 || old_layout.is_in_spectrum(j);
  std::vector<Index> unmoved;
  for (Index j = 0; j < size_of(layout.order()); ++j) {
    const Index column = layout.order()[j];
    const bool is_instruments = sources[column].first >= 0 && is_measured[sources[column].first];
    if (is_instruments && before.col(column).array().isNaN().all())
      result.col(column).setConstant(kGap);
    if (!is_instruments || result.col(column).hasNaN()) unmoved.push_back(j);
  }
  result(Eigen::indexing::all, layout.ignored()).setConstant(kGap);
  require(unmoved.size() < layout.order().size(),
          "X_new has no column or wavelength in common with the model");
  const Layout shared = layout.without(unmoved);
  const std::vector<Index>& columns = shared.order();
  const Index m = std::min(scans.rows(), kMostPairs);
  const auto pairs = Eigen::seqN(0, m, scans.rows() / m);
  before = Matrix(before(pairs, columns));
  Matrix after = scans(pairs, columns);
  require(!before.hasNaN() && !after.hasNaN(),
          "X_new and X_old must have no missing values, but in columns that have none at all");
  require_no_bad_scan(before, after);

  const RowArray old_mean = before.colwise().mean();
  const RowArray mean = after.colwise().mean();
  const RowArray gains = gains_of(centered(before), centered(after), shared.spans());
  before = centered(before) * gains.matrix().asDiagonal();
  after = centered(after);
  const RowArray spreads =
      (before.colwise().squaredNorm() + after.colwise().squaredNorm()).cwiseSqrt();
  require(spreads.maxCoeff() > 0, "the rows of X_new and X_old are all the same sample");
  const Vector factors = (spreads > 0).select(spreads.inverse(), 0.0).transpose();
  require_pairs(before * factors.asDiagonal(), after * factors.asDiagonal());

  Matrix moved =
      ((result(Eigen::indexing::all, columns).array().rowwise() - old_mean).rowwise() * gains)
          .rowwise() +
      mean;
  add_differences(after - before, moved);
  result(Eigen::indexing::all, columns) = moved;
  return result;
}

}  // namespace localdr
