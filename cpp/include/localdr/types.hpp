#pragma once

#include <Eigen/Core>

namespace localdr {

using Index = Eigen::Index;

/// Results, one sample a row. They are unaligned so that a caller may be compiled with other
/// vector flags than the library, and they convert to any Eigen matrix.
using Matrix =
    Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor | Eigen::DontAlign>;
using Vector = Eigen::Matrix<double, Eigen::Dynamic, 1, Eigen::DontAlign>;
using IndexMatrix =
    Eigen::Matrix<Index, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor | Eigen::DontAlign>;
using IndexVector = Eigen::Matrix<Index, Eigen::Dynamic, 1, Eigen::DontAlign>;
using BoolMatrix =
    Eigen::Matrix<bool, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor | Eigen::DontAlign>;
using BoolVector = Eigen::Matrix<bool, Eigen::Dynamic, 1, Eigen::DontAlign>;

/// Inputs. Any Eigen expression converts; a row-major matrix is read without a copy.
using MatrixView = Eigen::Ref<const Matrix>;
using VectorView = Eigen::Ref<const Vector>;

}  // namespace localdr
