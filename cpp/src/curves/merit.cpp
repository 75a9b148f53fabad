#include "curves/merit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace localdr::curves {
namespace {

constexpr double kPi = 3.141592653589793;
// Twice the turning costs as much as a tenth more length. That parts a curve that goes straight
// over a crossing from one that rebounds there.
constexpr double kTurningCost = 0.15;
// Curves that fill the same band tie, give or take this much.
constexpr double kClearAdvantage = 0.15;
// Scatter in many directions magnifies the gain of a detour into a branch, which removes a quarter
// of the error at most. Following a true turn removes more.
constexpr double kClearlyNearer = 0.7;

double total_turning(const Polyline& line) {
  const Table& v = line.vertices();
  const Vector& arcs = line.arcs();
  double total = 0;
  for (Index k = 2; k < v.rows(); ++k) {
    const double product = ((v.row(k) - v.row(k - 1)) * (v.row(k - 1) - v.row(k - 2))).sum();
    const double lengths = (arcs[k] - arcs[k - 1]) * (arcs[k - 1] - arcs[k - 2]);
    if (lengths > 0) total += std::acos(std::clamp(product / lengths, -1.0, 1.0));
  }
  return total;
}

// Points lie in a ribbon about the curve, with a density of 1 / (length · width). This is the gain
// in its logarithm, if all the error that the longer curve removes was in one direction. That is
// the cautious reading, and it makes columns of pure noise count for nothing.
double advantage(const Merit& curve, const Merit& rival) {
  if (curve.length < rival.length) return -advantage(rival, curve);
  const double narrowing = 1 + curve.directions * (rival.error / curve.error - 1);
  if (narrowing <= 0) return -std::numeric_limits<double>::infinity();
  return std::log(narrowing) / 2 - std::log(curve.length / rival.length) -
         (curve.complexity - rival.complexity);
}

bool clearly_beats(const Merit& curve, const Merit& plain) {
  return advantage(curve, plain) > kClearAdvantage && curve.error < kClearlyNearer * plain.error;
}

}  // namespace

Merit merit_of(const PrincipalFit& fit, const Cloud& cloud, bool closed) {
  constexpr double kLeastShare = 1e-3;
  const double unfitted = std::max(1 - fit.df / static_cast<double>(cloud.rows()), kLeastShare);
  Merit merit{ribbon_about(fit.line, fit.projection, cloud, closed)};
  merit.error /= unfitted * unfitted;
  merit.complexity =
      cost_of_df(cloud.rows()) * fit.df + kTurningCost * std::log(kPi + total_turning(fit.line));
  return merit;
}

Index best_merit(const std::vector<Merit>& merits, Index fallback) {
  Vector lengths(merits.size());
  for (Index k = 0; k < lengths.size(); ++k) lengths[k] = merits[k].length;
  Index best = fallback;
  for (const Index k : ranked(lengths)) {
    const bool is_clear =
        clearly_beats(merits[k], merits[0]) || clearly_beats(merits[k], merits[fallback]);
    if (is_clear && advantage(merits[k], merits[best]) > 0) best = k;
  }
  return best;
}

}  // namespace localdr::curves
