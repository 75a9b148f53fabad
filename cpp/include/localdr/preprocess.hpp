#pragma once

#include <optional>
#include <variant>

#include "localdr/types.hpp"

// Steps that a model applies to every row, at `fit` and at each query. They are saved with it.
// All but `Columns` act on each spectrum in the row, or on the whole row if it holds none.

namespace localdr {

/// The row less its mean, over its standard deviation (divisor n). A flat row becomes zeros.
struct Snv {};

/// A polynomial fitted to each window of columns, or its derivative per column. Near either end it
/// is the polynomial of the first or last whole window.
struct SavitzkyGolay {
  Index window = 11;
  Index order = 2;
  Index derivative = 0;
};

/// The columns whose wavelengths lie between these two, both included.
struct Band {
  double start = 0;
  double stop = 0;
};

/// The columns from `start` to before `stop`. A negative number counts from the end.
struct Columns {
  std::optional<Index> start;
  std::optional<Index> stop;
};

/// The decimal logarithm, which turns transmittance into absorbance up to its sign. A value counts
/// as at least a millionth of the largest in its spectrum.
struct Log {};

/// One of some equal `parts` of a spectrum, counted from 0.
struct Stretch {
  Index part = 0;
  Index parts = 1;
};

/// Model files store the kinds by number: add new ones at the end.
using Step = std::variant<Snv, SavitzkyGolay, Band, Columns, Log, Stretch>;

inline bool operator==(const Snv& /*a*/, const Snv& /*b*/) { return true; }
inline bool operator==(const Log& /*a*/, const Log& /*b*/) { return true; }
inline bool operator==(const Stretch& a, const Stretch& b) {
  return a.part == b.part && a.parts == b.parts;
}
inline bool operator==(const SavitzkyGolay& a, const SavitzkyGolay& b) {
  return a.window == b.window && a.order == b.order && a.derivative == b.derivative;
}
inline bool operator==(const Band& a, const Band& b) {
  return a.start == b.start && a.stop == b.stop;
}
inline bool operator==(const Columns& a, const Columns& b) {
  return a.start == b.start && a.stop == b.stop;
}

}  // namespace localdr
