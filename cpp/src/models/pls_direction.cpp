#include "models/pls_direction.hpp"

#include <cmath>

namespace localdr {

// The leading left singular vector of `cross`, from the smaller of its two squares.
void PlsDirection::find_output_weights(const Table& cross) {
  const bool many_outputs = cross.rows() > cross.cols();
  many_outputs ? column_products(cross, products_) : row_products(cross, products_);
  eigen_.solve(products_, 1);
  if (!many_outputs) return weights_.assign(eigen_.vectors().matrix());
  multiply_by_transpose(eigen_.vectors(), cross, weights_);
  const double length = std::sqrt(squared_norm(weights_.data(), weights_.stride()));
  if (length > 0) weights_.row() /= length;
}

double PlsDirection::find(const Table& cross) {
  direction_.resize(1, cross.cols());
  if (cross.rows() == 1) {
    direction_.row() = cross.row();
  } else {
    find_output_weights(cross);
    // The sign is free; tying it to the largest output weight makes it repeatable.
    Index largest = 0;
    weights_.row().abs().maxCoeff(&largest);
    combine_rows(weights_.data(), cross, cross.rows(), direction_.data());
    if (weights_(0, largest) < 0) direction_.row() *= -1;
  }
  const double norm = std::sqrt(squared_norm(direction_.data(), direction_.stride()));
  if (norm > 0) direction_.row() *= 1 / norm;
  return norm;
}

}  // namespace localdr
