#pragma once

// The vector kernels, compiled once per instruction set and chosen at run time.
//
// This header and the *.inl bodies use no Eigen and no standard-library templates or inline
// functions: the linker would merge those across instruction sets, and the program would then
// die on older processors.

#include <cstddef>

namespace localdr::simd {

using Size = std::ptrdiff_t;

/// Doubles in the widest vector. A "padded" array has room up to the next multiple of this.
constexpr Size kPadding = 8;

/// A row-major matrix whose rows are padded with zeros.
struct Rows {
  double* data;
  Size stride;
};
struct ConstRows {
  const double* data;
  Size stride;
};

/// The left factor of a product: element (i, j) is at i * row_stride + j * col_stride.
struct Strided {
  const double* data;
  Size row_stride;
  Size col_stride;
};

/// The right factor of a product, in panels of kPadding columns: element (i, j) is at
/// i * row_stride + j / kPadding * panel_stride + j % kPadding.
struct Panels {
  const double* data;
  Size row_stride;
  Size panel_stride;
};

enum class Store { kAssign, kAdd };

/// Each element of a product is summed in one fixed order, whatever the shape around it, so a
/// row's result does not depend on its batch.
struct LinearKernels {
  double (*dot)(const double* a, const double* b, Size n);
  /// y += alpha * x
  void (*axpy)(double alpha, const double* x, double* y, Size n);
  /// c (m × n) = a (m × k) b (k × n)
  void (*multiply)(Strided a, Panels b, Rows c, Size m, Size n, Size k, Store store);
  /// The same in single precision, at twice the speed. Each element of a and b holds two floats,
  /// which stand for two steps of the sum.
  void (*multiply_pairs)(Strided a, Panels b, Rows c, Size m, Size n, Size k);
  /// c (m × n) = a (m × k) bᵀ, where b is n × k. The rows of c need no padding.
  void (*multiply_transposed)(ConstRows a, ConstRows b, Rows c, Size m, Size n, Size k);
  /// a (m × n) -= s pᵀ, where p is padded.
  void (*subtract_outer)(Rows a, const double* s, const double* p, Size m, Size n);
  /// x = exp(x) for x ≤ 0, and 0 where that is not a normal number.
  void (*exp)(double* x, Size n);
  /// out = a ∘ b, all padded.
  void (*product)(const double* a, const double* b, double* out, Size n);
  /// out += factor times the sum over the m rows of a ∘ b, all padded.
  void (*add_column_dots)(double factor, ConstRows a, ConstRows b, double* out, Size m, Size n);
  /// out = aᵀ (a x) for the m ≥ 1 rows of a, all padded.
  void (*scatter_product)(ConstRows a, const double* x, double* out, Size m, Size n);
};

/// A symmetric matrix is stored as its lower triangle of kPadding × kPadding blocks: row i is valid
/// up to the end of the block that holds its diagonal. Vectors are padded with zeros.
struct SymmetricKernels {
  /// y = a x
  void (*multiply)(ConstRows a, const double* x, double* y, Size n);
  /// The same from the last row up. Taking turns reuses the rows that are still in cache.
  void (*multiply_backward)(ConstRows a, const double* x, double* y, Size n);
  /// Cholesky's method for an a that is stored the other way, as its upper triangle of blocks: it
  /// writes the rows of u with uᵀu = a from `first`, a multiple of kPadding, to before `end`. Any
  /// further of the n columns are solved for. Returns false if a is not positive definite.
  bool (*factor)(ConstRows a, Rows u, Size first, Size end, Size n);
  /// The products x[i] x[j] for j ≤ i, one i after another. `out` needs kPadding spare values.
  void (*pair_products)(const double* x, double* out, Size n);
  /// a -= v wᵀ + w vᵀ
  void (*subtract_outers)(Rows a, const double* v, const double* w, Size n);
  /// out(i, j) = a(indices[i], indices[j]), for a stored in full.
  void (*gather)(ConstRows a, const Size* indices, Rows out, Size n);
};

/// More than any squared distance.
constexpr double kFarAway = 1e300;

/// A polyline. For a segment from v with step e, the padded arrays hold:
struct Segments {
  ConstRows vertices;
  Size count;
  const double* half_start_square;     ///< ½ v·v, and kFarAway in the padding
  const double* start_along;           ///< v·e
  const double* half_square;           ///< ½ e·e
  const double* minus_inverse_square;  ///< −1 / e·e
};

/// The point of a polyline that is nearest to another.
struct Foot {
  Size segment;
  double fraction;
  double squared_distance;
};

struct CurveKernels {
  /// Adds factors[4i + a] times row i of `points` to row first[i] + a of `sums`, for a < 4.
  void (*add_to_spline_sums)(ConstRows points, const Size* first, const double* factors, Size count,
                             Size cols, Rows sums);
  /// A row of `products` is a point's product with each vertex, padded beyond its first element.
  /// With `slide`, a fraction may leave [0, 1] at either end of the polyline.
  void (*find_feet)(const Segments& segments, ConstRows points, ConstRows products, Size count,
                    Size cols, bool slide, Foot* feet);
};

/// How many values are below a pivot, and how many above it.
struct Sides {
  Size below;
  Size above;
};

/// Finding neighbours and copying them into a block.
struct NeighborKernels {
  /// Copies the values on each side of the pivot, in order, and drops NaN. Each side needs room for
  /// n values, and either may overwrite `values`.
  Sides (*split)(const double* values, Size n, double pivot, double* below, double* above);
  /// Appends each values[i] ≤ limit and its position first + i, in order. Returns how many.
  /// `n` is a multiple of kPadding.
  Size (*collect)(const double* values, Size n, double limit, Size first, double* kept,
                  Size* positions);
  /// x = √(x + offset)
  void (*root_of_sum)(double* x, double offset, Size n);
  /// With d = √x: x = exp(−d / 4), and smooth = (1 + d) exp(−d). Both are m × n.
  void (*similarities)(Rows x, Rows smooth, Size m, Size n);
  /// w = (1 − u³)³ where u = w · factor is below 1, else 0.
  void (*tricube)(double* w, double factor, Size n);
  /// out = (row − anchor) ∘ factors, and mean += weight · out. `row` and `anchor` must be readable
  /// and finite up to the padding, where `factors` is zero. Meanwhile it starts to fetch `next`.
  void (*shift_row)(const double* row, const double* anchor, const double* factors, double weight,
                    const double* next, double* out, double* mean, Size n);
  /// That `out` alone, cut off at ±limit, for any finite values. Nothing needs padding.
  void (*offset_row)(const double* row, const double* anchor, const double* factors, double limit,
                     double* out, Size n);
  /// The squared length of that `out`. It fetches `next` too.
  double (*squared_distance)(const double* row, const double* anchor, const double* factors,
                             const double* next, Size n);
  /// row = (row − mean) · root_weight, and squares += row².
  void (*center_row)(double* row, const double* mean, double root_weight, double* squares, Size n);
  /// out (2 × n) = factors (2 × m) times the rows of a that `indices` names.
  void (*combine_chosen)(ConstRows factors, ConstRows a, const Size* indices, Rows out, Size m,
                         Size n);
};

/// Rows and vectors are padded with zeros, and have n columns.
struct OnlineKernels {
  /// xx += dx dxᵀ in its lower triangle of blocks, and yx (m rows) += dy dxᵀ.
  void (*add_to_scatter)(Rows xx, Rows yx, const double* dx, const double* dy, Size m, Size n);
  /// out = xᵀ a, for an upper triangular a. Returns the squared norm of out.
  double (*multiply_upper)(const double* x, ConstRows a, double* out, Size n);
  /// Row i of out += scale · factors[i] · row i of a, for m rows.
  void (*add_scaled_rows)(double scale, const double* factors, ConstRows a, Rows out, Size m,
                          Size n);
};

struct Kernels {
  const char* name;
  LinearKernels linear;
  SymmetricKernels symmetric;
  CurveKernels curves;
  NeighborKernels neighbors;
  OnlineKernels online;
};

/// The widest kernels that the processor runs and LOCALDR_SIMD allows.
const Kernels& kernels();

/// The kernels that the processor runs, narrowest first, then a null pointer.
const Kernels* const* available_kernels();

extern const Kernels kBaselineKernels;
extern const Kernels kAvx2Kernels;
extern const Kernels kAvx512Kernels;

}  // namespace localdr::simd
