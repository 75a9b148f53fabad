#include "inputs/savitzky_golay.hpp"

#include <cmath>
#include <vector>

#include "linalg/products.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// No spectrum is helped by more, and the polynomials would lose digits.
constexpr Index kHighestOrder = 20;

// Orthonormal polynomials on the first `window` places, by their three-term recurrence. Each row of
// the result is one of them, differentiated `derivative` times, at all the places.
Table polynomials(const RowArray& places, Index window, Index order, Index derivative) {
  std::vector<Table> levels(derivative + 1, Table(order + 1, places.size()));
  levels[0].row(0) = 1 / std::sqrt(static_cast<double>(window));
  double last_length = 0;
  for (Index k = 0; k < order; ++k) {
    for (Index d = 0; d <= derivative; ++d) {
      Row next = levels[d].row(k + 1);
      next = places * levels[d].row(k);
      if (d > 0) next += static_cast<double>(d) * levels[d - 1].row(k);
      if (k > 0) next -= last_length * levels[d].row(k - 1);
    }
    last_length = std::sqrt(squared_norm(levels[0].data(k + 1), window));
    for (Table& level : levels) level.row(k + 1) /= last_length;
  }
  return levels.back();
}

}  // namespace

PolynomialFilter::PolynomialFilter(const SavitzkyGolay& step, Index cols)
    : cols_(cols), smooths_(step.derivative == 0) {
  const auto [window, order, derivative] = step;
  require(derivative >= 0 && derivative <= order && order < window && order <= kHighestOrder,
          "SavitzkyGolay needs 0 <= derivative <= order < window, and an order of at most ",
          kHighestOrder, "; got window=", window, ", order=", order, ", derivative=", derivative);
  require(window <= cols, "SavitzkyGolay has a window of ", window, ", but its rows have only ",
          cols, " columns");
  // The last place is the window's middle, which lies between two columns if it is even.
  RowArray places = RowArray::Zero(window + 1);
  for (Index j = 0; j < window; ++j) places[j] = static_cast<double>(2 * j - window + 1) / 2;
  basis_.assign(polynomials(places, window, order, 0).matrix().leftCols(window));
  derivatives_ = polynomials(places, window, order, derivative);
  middle_ = derivatives_.matrix().col(window).transpose().lazyProduct(basis_.matrix());
}

void PolynomialFilter::apply(double* row, double* out) const {
  // Without its level, a flat row gives exact zeros, which no later step can magnify.
  const double level = row[0];
  Row(row, cols_) -= level;
  const Index inner = cols_ - 2 * edge();
  correlate(ConstRow(middle_.data(), window()), row + 1 - window() % 2, out + edge(), inner);
  Row left(out, edge());
  Row right(out + cols_ - edge(), edge());
  left = right = 0;
  for (Index k = 0; k < basis_.rows(); ++k) {
    left += dot(basis_.data(k), row, window()) * derivatives_.row(k).head(edge());
    right += dot(basis_.data(k), row + cols_ - window(), window()) *
             derivatives_.row(k).segment(window() - edge(), edge());
  }
  if (smooths_) Row(out, cols_) += level;
}

void PolynomialFilter::pull_back(const double* slopes, double* out) const {
  const Index inner = cols_ - 2 * edge();
  Row(out, cols_).setZero();
  for (Index j = 0; j < window(); ++j)
    axpy(middle_[j], slopes + edge(), out + 1 - window() % 2 + j, inner);
  for (Index k = 0; k < basis_.rows(); ++k) {
    const double* values = derivatives_.data(k);
    axpy(dot(values, slopes, edge()), basis_.data(k), out, window());
    axpy(dot(values + window() - edge(), slopes + cols_ - edge(), edge()), basis_.data(k),
         out + cols_ - window(), window());
  }
}

}  // namespace localdr
