#include "regression/engine/gram_solver.hpp"

#include <algorithm>
#include <limits>

#include "linalg/principal_axes.hpp"
#include "linalg/products.hpp"
#include "support/job.hpp"

namespace localdr {
namespace {

// A query this much farther out than its neighbours (in squared length) loses too many digits
// when its inner products are taken from the distances.
constexpr double kFarQuery = 16;
// Inner products come this many times as fast from one product of matrices as one by one.
constexpr Index kMatrixSpeedup = 4;

}  // namespace

bool GramSolver::suits(const Request& request, Index neighbors, bool stored) const {
  // Lanczos' method pays for a small share of the components.
  constexpr Index kRowsPerComponent = 4;
  const Index count = request.counts.back();
  if (request.share < 1) return false;
  if (traits_of(method_).follows_y)
    return stored || LocalProducts::pay_off(neighbors, set_.inputs(), set_.outputs(), count);
  return traits_of(method_).is_principal && (method_ == Method::kPcr || set_.outputs() == 1) &&
         count <= std::min(neighbors / kRowsPerComponent, set_.inputs() / 2) &&
         (stored || neighbors <= 2 * set_.inputs());
}

void GramSolver::start_block(const MatrixView& queries, const Index* stored) {
  block_.emplace(queries);
  stored_ = stored;
  serves_search_ = false;
  points_.resize(0, set_.inputs());
  all_products_.resize(0, 0);
}

void GramSolver::split_block() {
  if (points_.rows() > 0) return;
  set_.x_scaling.apply(block_.value(), points_);  // NOLINT(bugprone-unchecked-optional-access)
  split_off_axes(cache_.axes(), points_, points_leading_);
}

const Table* GramSolver::values_for_search() {
  const Index n = cache_.gram().rows();
  const Index axes = cache_.axes().rows();
  if (!euclidean_ || n == 0 || (axes == 0 && !stored_)) return nullptr;
  const Index count = block_.value().rows();  // NOLINT(bugprone-unchecked-optional-access)
  serves_search_ = true;
  if (stored_) {
    points_leading_.resize(count, axes);
    for (Index i = 0; i < count; ++i)
      points_leading_.row(i) = cache_.leading().matrix().col(stored_[i]).transpose();
  } else {
    split_block();
    multiply_by_transpose(points_, cache_.rests(), all_products_);
  }
  search_values_.resize(count, padded(n));
  for (Index i = 0; i < count; ++i) {
    Row values = search_values_.row(i);
    std::copy_n(stored_ ? cache_.gram().data(stored_[i]) : all_products_.data(i), padded(n),
                values.data());
    if (axes > 0)
      combine_rows(points_leading_.data(i), cache_.leading(), axes, values.data(),
                   simd::Store::kAdd);
    values.head(n) = cache_.squared_lengths() - 2 * values.head(n);
    values.tail(padded(n) - n) = std::numeric_limits<double>::infinity();
  }
  return &search_values_;
}

template <class Combine>
void GramSolver::fit_alone(const Table& gram, const Request& request, Query& query,
                           Combine combine) {
  Fit& fit = fits_.front();
  const auto describe = [&](auto& model) {
    finish(model, fit, request, query);
    if (!query.solved || !request.diagnostics) return;
    combinations_.resize(2, query.neighborhood.size());
    for (Index entry = 0; entry < query.estimates.predictions.rows(); ++entry) {
      for (Index j = 0; j < set_.outputs(); ++j) {
        write_combinations(model, fit, query, entry, j, 0);
        combine();
        read_products(fit, query, entry, j, 0);
      }
    }
  };
  if (traits_of(method_).is_principal) {
    pca_.fit(fit.problem, gram, request.counts.back(), method_ == Method::kPcr ? 0 : set_.y_unit());
    return describe(pca_);
  }
  GramPls& pls = fit.pls;
  pls.start(fit.problem);
  products_.resize(set_.outputs(), gram.rows());
  while (pls.count() < request.counts.back() && pls.propose()) {
    const Sweep sweep = pls.count() % 2 == 0 ? Sweep::kUp : Sweep::kDown;
    for (Index j = 0; j < set_.outputs(); ++j)
      multiply_symmetric(gram, pls.proposal(j), products_.data(j), sweep);
    pls.accept(products_, 0);
  }
  describe(pls);
}

void GramSolver::solve_one(Query& query, const Request& request) {
  const Index* rows = query.neighborhood.rows.data();
  start(query, false, fits_.front());
  gather_symmetric(cache_.gram(), rows, query.neighborhood.size(), gram_);
  fit_alone(gram_, request, query,
            [&] { combine_chosen_rows(combinations_, cache_.rests(), rows, products_); });
}

void GramSolver::solve_afresh(Query& query, const Request& request) {
  Fit& fit = fits_.front();
  local_.find(set_, query);
  fit.axes = &local_.axes;
  fit.point = local_.point.data();
  fit.point_leading = local_.point_leading;
  fit.leading = local_.leading;
  multiply_by_transpose(local_.point, local_.rests, fit.query_products);
  const double rest_square =
      as_vector(query.neighborhood.weights).dot(local_.gram.matrix().diagonal());
  set_problem(query, false, rest_square, local_.mean_square, local_.rounding, fit);
  fit_alone(local_.gram, request, query, [&] { multiply(combinations_, local_.rests, products_); });
}

void GramSolver::solve_together(Query* queries, Index count, const Request& request) {
  const Index n = cache_.gram().rows();
  const Index q = set_.outputs();
  if (size_of(fits_) < count) fits_.resize(count);
  for (Index i = 0; i < count; ++i) {
    start(queries[i], true, fits_[i]);
    fits_[i].pls.start(fits_[i].problem);
  }

  for (Index component = 0; component < request.counts.back(); ++component) {
    active_.clear();
    for (Index i = 0; i < count; ++i) {
      if (fits_[i].pls.propose()) active_.push_back(&fits_[i]);
    }
    if (active_.empty()) break;
    combinations_.resize(size_of(active_) * q, n);
    for (Index i = 0; i < size_of(active_); ++i)
      std::copy_n(active_[i]->pls.proposal(0), q * combinations_.stride(),
                  combinations_.data(i * q));
    multiply_by_transpose(combinations_, cache_.gram(), products_);
    for (Index i = 0; i < size_of(active_); ++i) active_[i]->pls.accept(products_, i * q);
    checkpoint();
  }

  for (Index i = 0; i < count; ++i) finish(fits_[i].pls, fits_[i], request, queries[i]);
  if (!request.diagnostics) return;
  combinations_.set_zero(2 * count, n);
  for (Index entry = 0; entry < size_of(request.counts); ++entry) {
    for (Index j = 0; j < q; ++j) {
      for (Index i = 0; i < count; ++i) {
        if (queries[i].solved)
          write_combinations(fits_[i].pls, fits_[i], queries[i], entry, j, 2 * i);
      }
      multiply(combinations_, cache_.rests(), products_);
      for (Index i = 0; i < count; ++i) {
        if (queries[i].solved) read_products(fits_[i], queries[i], entry, j, 2 * i);
      }
    }
  }
}

void GramSolver::locate(const Query& query, Fit& fit) {
  fit.axes = &cache_.axes();
  fit.point_leading.resize(1, cache_.axes().rows());
  if (stored_) {
    fit.point = cache_.rests().data(stored_[query.place]);
    fit.point_leading.row() = cache_.leading().matrix().col(stored_[query.place]).transpose();
    return;
  }
  split_block();
  fit.point = points_.data(query.place);
  fit.point_leading.row() = points_leading_.row(query.place);
}

// Null if it is quicker to find only those with the neighbours.
const double* GramSolver::products_with_all_rows(const Query& query, bool all_rows) {
  if (stored_) return cache_.gram().data(stored_[query.place]);
  // The choice must not rest on other queries, or a result would depend on its batch.
  if (!all_rows && !serves_search_ &&
      cache_.gram().rows() > kMatrixSpeedup * query.neighborhood.size())
    return nullptr;
  if (all_products_.rows() == 0) multiply_by_transpose(points_, cache_.rests(), all_products_);
  return all_products_.data(query.place);
}

void GramSolver::start(const Query& query, bool all_rows, Fit& fit) {
  const Neighborhood& nearby = query.neighborhood;
  const Index p = set_.inputs();
  const Index axes = cache_.axes().rows();
  locate(query, fit);
  const double mean_square = cache_.mean_square(nearby);
  const bool try_distances = euclidean_ && axes == 0 && !stored_;
  const double squared_query = try_distances ? squared_norm(fit.point, p) : 0;
  const bool from_distances = try_distances && squared_query <= kFarQuery * mean_square;
  const double* known = from_distances ? nullptr : products_with_all_rows(query, all_rows);

  fit.query_products.set_zero(1, all_rows ? cache_.gram().rows() : nearby.size());
  double* products = fit.query_products.data();
  double rest_square = 0;
  for (Index i = 0; i < nearby.size(); ++i) {
    const Index row = nearby.rows[i];
    const Index slot = all_rows ? row : i;
    const double distance = nearby.distances[i];
    rest_square += nearby.weights[i] * cache_.squared_rest(row);
    if (known) {
      products[slot] = known[row];
    } else if (from_distances) {
      products[slot] = (cache_.squared_rest(row) + squared_query - distance * distance) / 2;
    } else {
      products[slot] = dot(cache_.rests().data(row), fit.point, padded(p));
    }
  }
  fit.leading.resize(all_rows ? 0 : axes, nearby.size());
  for (Index a = 0; a < fit.leading.rows(); ++a) {
    for (Index i = 0; i < nearby.size(); ++i)
      fit.leading(a, i) = cache_.leading()(a, nearby.rows[i]);
  }
  set_problem(query, all_rows, rest_square, mean_square, cache_.largest_rounding(), fit);
}

void GramSolver::set_problem(const Query& query, bool all_rows, double rest_square,
                             double mean_square, double rounding, Fit& fit) {
  const Neighborhood& nearby = query.neighborhood;
  const Index m = fit.query_products.cols();
  fit.anchor = nearby.heaviest();
  fit.weights.set_zero(1, m);
  fit.y.set_zero(set_.outputs(), m);
  for (Index i = 0; i < nearby.size(); ++i) {
    const Index slot = all_rows ? nearby.rows[i] : i;
    fit.weights(0, slot) = nearby.weights[i];
    for (Index j = 0; j < set_.outputs(); ++j)
      fit.y(j, slot) = set_.targets.offset(nearby.rows[i], fit.anchor, j);
  }
  // The leading axes lose digits in proportion to their length, and the rest to its square.
  constexpr double kShare = ProductCache::kTrustedShare;
  fit.problem = {m,
                 fit.weights.data(),
                 &fit.y,
                 fit.query_products.data(),
                 &leading_of(fit),
                 fit.point_leading.data(),
                 kShare * (rest_square + kShare * mean_square),
                 rounding};
}

template <class Model>
void GramSolver::finish(const Model& model, const Fit& fit, const Request& request,
                        Query& query) const {
  if (!model.trusted()) return;
  Estimates& out = query.estimates;
  out.resize(request, set_);
  for (Index j = 0; j < set_.outputs(); ++j) out.varies[j] = model.varies(j) ? 1 : 0;
  for (Index i = 0; i < out.predictions.rows(); ++i) {
    const Index k = out.components[i] = std::min(request.counts[i], model.count());
    for (Index j = 0; j < set_.outputs(); ++j)
      out.predictions(i, j) = set_.targets.value_at(fit.anchor, j, model.prediction(k, j));
    out.t2[i] = model.t2(k);
  }
  query.solved = true;
}

template <class Model>
void GramSolver::write_combinations(Model& model, Fit& fit, const Query& query, Index entry,
                                    Index output, Index row) {
  const Index k = query.estimates.components[entry];
  fit.leading_slopes.resize(1, fit.axes->rows());
  model.slope_combination(k, output, combinations_.data(row), fit.leading_slopes.data());
  model.query_combination(k, combinations_.data(row + 1));
}

void GramSolver::read_products(Fit& fit, Query& query, Index entry, Index output, Index row) const {
  const Index axes = fit.axes->rows();
  Estimates& out = query.estimates;
  const Index slope_row = entry * set_.outputs() + output;
  out.slopes.row(slope_row) = products_.row(row);
  out.q_residuals[entry] =
      (ConstRow(fit.point, set_.inputs()) - products_.row(row + 1)).square().sum();
  if (axes == 0) return;
  combine_rows(fit.leading_slopes.data(), *fit.axes, axes, out.slopes.data(slope_row),
               simd::Store::kAdd);
  Table& reconstructed = fit.leading_slopes;
  dot_rows(leading_of(fit), axes, combinations_.data(row + 1), reconstructed.data());
  out.q_residuals[entry] += (fit.point_leading.row() - reconstructed.row()).square().sum();
}

}  // namespace localdr
