#include "regression/options.hpp"

#include <cmath>
#include <tuple>

#include "support/validation.hpp"

namespace localdr {
namespace {

void require_count(const char* name, std::optional<Index> value) {
  require(value.value_or(1) >= 1, name, " must be at least 1, got ", value.value_or(1));
}

void require_positive(const char* name, std::optional<double> value) {
  const double number = value.value_or(1);
  require(number > 0 && std::isfinite(number), name, " must be positive and finite, got ", number);
}

auto scalars(const LocalOptions& o) {
  return std::tie(o.method, o.n_components, o.variance, o.max_iter, o.tol, o.n_neighbors, o.kernel,
                  o.bandwidth, o.metric, o.metric_components, o.scale, o.extrapolation,
                  o.max_samples, o.half_life);
}

}  // namespace

void ModelOptions::validate() const {
  require_count("n_components", n_components);
  require(!(n_components && variance), "give n_components or variance, not both");
  require(!variance || (*variance > 0 && *variance < 1),
          "variance must be a share between 0 and 1, both excluded, got ", variance.value_or(0));
  require_count("max_iter", max_iter);
  require(tol >= 0 && std::isfinite(tol), "tol must be finite and not negative, got ", tol);
}

void LocalOptions::validate() const {
  ModelOptions::validate();
  require_count("n_neighbors", n_neighbors);
  require_positive("bandwidth", bandwidth);
  require_count("metric_components", metric_components);
  require((metric == Metric::kMatrix) == (metric_matrix.size() > 0),
          "metric needs a non-empty metric_matrix if it is Metric::kMatrix, and none otherwise");
  require_finite(metric_matrix, "metric");
  require_count("max_samples", max_samples);
  require_positive("half_life", half_life);
}

bool operator==(const LocalOptions& a, const LocalOptions& b) {
  return scalars(a) == scalars(b) && a.metric_matrix.rows() == b.metric_matrix.rows() &&
         a.metric_matrix.cols() == b.metric_matrix.cols() && a.metric_matrix == b.metric_matrix;
}

void write_options(Writer& writer, const LocalOptions& options) {
  writer.choice(options.method);
  writer.optional_integer(options.n_components);
  writer.optional_number(options.variance);
  writer.integer(options.max_iter);
  writer.number(options.tol);
  writer.optional_integer(options.n_neighbors);
  writer.choice(options.kernel);
  writer.optional_number(options.bandwidth);
  writer.choice(options.metric);
  writer.integer(options.metric_components);
  writer.matrix(options.metric_matrix);
  writer.flag(options.scale);
  writer.choice(options.extrapolation);
  writer.optional_integer(options.max_samples);
  writer.optional_number(options.half_life);
}

LocalOptions read_options(Reader& reader) {
  LocalOptions options;
  options.method = reader.choice(Method::kFa);
  options.n_components = reader.optional_integer(1);
  options.variance = reader.optional_number();
  options.max_iter = reader.integer(1);
  options.tol = reader.number();
  options.n_neighbors = reader.optional_integer(1);
  options.kernel = reader.choice(Kernel::kUniform);
  options.bandwidth = reader.optional_number();
  options.metric = reader.choice(Metric::kMatrix);
  options.metric_components = reader.integer(1);
  options.metric_matrix = reader.matrix();
  options.scale = reader.flag();
  options.extrapolation = reader.choice(Extrapolation::kLinear);
  options.max_samples = reader.optional_integer(1);
  options.half_life = reader.optional_number();
  try {
    options.validate();
  } catch (const std::invalid_argument& error) {
    Reader::check(false, error.what());
  }
  return options;
}

}  // namespace localdr
