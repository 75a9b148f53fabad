#include "validation/student.hpp"

#include <cmath>

namespace localdr {
namespace {

constexpr double kQuarterTurn = 1.5707963267948966;

// The chance of a size below √ν · tan(angle), which for whole ν is a finite series.
double share_within(double angle, Index nu) {
  const double cosine = std::cos(angle);
  double term = nu % 2 == 0 ? 1 : cosine;
  double sum = 0;
  for (Index power = nu % 2; power <= nu - 2; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  return nu % 2 == 0 ? std::sin(angle) * sum : (angle + std::sin(angle) * sum) / kQuarterTurn;
}

}  // namespace

double student_multiple(double share, Index degrees_of_freedom) {
  constexpr int kHalvings = 60;
  double low = 0;
  double high = kQuarterTurn;
  for (int step = 0; step < kHalvings; ++step) {
    const double middle = (low + high) / 2;
    (share_within(middle, degrees_of_freedom) < share ? low : high) = middle;
  }
  return std::sqrt(static_cast<double>(degrees_of_freedom)) * std::tan(low);
}

}  // namespace localdr
