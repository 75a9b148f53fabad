#include "localdr/online_lwpls.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "io/container.hpp"
#include "online/supervisor/supervisor.hpp"
#include "support/job.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

using online::kLargestSample;
using online::kLargestWeight;
using online::kMostColumns;
using online::kSmallestScale;

constexpr std::string_view kType = "OnlineLWPLS";
constexpr double kAnyFinite = std::numeric_limits<double>::max();

// Every sample is compared with every field.
constexpr Index kMostFields = 65536;
constexpr double kMostMebibytes = 8192;
constexpr double kMebibytesReservedOnLoad = 64;
// Cancelling needs a copy of the model, which costs about as much as learning this many rows.
constexpr Index kRowsWorthCancelling = 1024;
constexpr Index kRowsPerChunk = 128;

// Of a full model: a field has two square tables, three rows an output, and a few more.
double mebibytes(Index inputs, Index outputs, Index fields) {
  const Index doubles = (2 * inputs + 3 * outputs + 3) * padded(inputs) + 9 * padded(outputs);
  return static_cast<double>(doubles * Index{sizeof(double)} + Index{sizeof(online::Field)}) *
         static_cast<double>(fields) / (1024 * 1024);
}

// `place` is empty, or names the row.
template <class... Place>
void require_values(const SampleView& values, double limit, const char* name,
                    const Place&... place) {
  for (Index j = 0; j < values.size(); ++j) {
    const double value = values[j];
    if (std::abs(value) <= limit) continue;
    require(std::isfinite(value), name, " contains ", std::isnan(value) ? "NaN" : "infinity",
            " at ", place..., "column ", j);
    refuse(name, " contains ", value, " at ", place..., "column ", j,
           "; the largest magnitude allowed is ", limit);
  }
}

void require_size(Index size, Index expected, const char* name) {
  require(size == expected, name, " must have ", expected, " values, got ", size);
}

void require_sample(const SampleView& values, Index size, double limit, const char* name) {
  require_size(values.size(), size, name);
  require_values(values, limit, name);
}

void require_samples(const MatrixView& values, Index cols, const char* name) {
  require_queries(values, cols, name);
  for (Index i = 0; i < values.rows(); ++i) {
    require_values(values.row(i), kLargestSample, name, "row ", i, ", ");
  }
}

template <class... Place>
void require_weight(double weight, const Place&... place) {
  require(weight >= 0 && weight <= kLargestWeight, "sample_weight must be from 0 to ",
          kLargestWeight, ", got ", weight, place...);
}

}  // namespace

void OnlineOptions::validate() const {
  require(max_fields >= 1 && max_fields <= kMostFields, "max_fields must be from 1 to ",
          kMostFields, ", got ", max_fields);
  if (half_life) {
    require(*half_life >= 1 && std::isfinite(*half_life),
            "half_life must be a finite number of samples, at least 1, got ", *half_life);
  }
  for (const double scale : input_scale) {
    require(scale >= kSmallestScale && scale <= kLargestSample,
            "input_scale must be positive, from ", kSmallestScale, " to ", kLargestSample, ", got ",
            scale);
  }
}

OnlineLWPLS::OnlineLWPLS(Index n_features, Index n_outputs, const OnlineOptions& options) {
  options.validate();
  require(n_features >= 1 && n_features <= kMostColumns, "OnlineLWPLS takes from 1 to ",
          kMostColumns, " inputs, got ", n_features);
  require(n_outputs >= 1 && n_outputs <= kMostColumns, "OnlineLWPLS takes from 1 to ", kMostColumns,
          " outputs, got ", n_outputs);
  if (options.input_scale.size() > 0) {
    require_size(options.input_scale.size(), n_features, "input_scale");
  }
  const double memory = mebibytes(n_features, n_outputs, options.max_fields);
  require(memory <= kMostMebibytes, "a full model would take ", std::round(memory),
          " MiB, and the limit is ", kMostMebibytes, "; lower max_fields");
  supervisor_ = std::make_unique<online::Supervisor>(n_features, n_outputs, options);
  if (options.preallocate) reserve();
}

OnlineLWPLS::OnlineLWPLS(const OnlineLWPLS& other)
    : Saveable(other), supervisor_(std::make_unique<online::Supervisor>(*other.supervisor_)) {}

OnlineLWPLS& OnlineLWPLS::operator=(const OnlineLWPLS& other) {
  if (this != &other) *this = OnlineLWPLS(other);
  return *this;
}

OnlineLWPLS::OnlineLWPLS(OnlineLWPLS&& other) noexcept = default;
OnlineLWPLS& OnlineLWPLS::operator=(OnlineLWPLS&& other) noexcept = default;
OnlineLWPLS::~OnlineLWPLS() = default;

void OnlineLWPLS::reserve() { supervisor_->reserve(options().max_fields); }

const Vector& OnlineLWPLS::update(const SampleView& x, const SampleView& y, double weight) {
  require_sample(x, n_features(), kLargestSample, "x");
  require_sample(y, n_outputs(), kLargestSample, "y");
  require_weight(weight);
  return supervisor_->update(x, y, weight);
}

void OnlineLWPLS::partial_fit(const MatrixView& x, const MatrixView& y,
                              const Execution& execution) {
  partial_fit(x, y, Vector(), execution);
}

void OnlineLWPLS::partial_fit(const MatrixView& x, const MatrixView& y, const VectorView& weights,
                              const Execution& execution) {
  require_same_rows(x, y);
  if (weights.size() > 0) require_size(weights.size(), x.rows(), "sample_weight");
  for (Index i = 0; i < weights.size(); ++i) require_weight(weights[i], " at row ", i);
  require_samples(x, n_features(), "X");
  require_samples(y, n_outputs(), "y");
  const auto learn = [&](online::Supervisor& supervisor, Index i) {
    supervisor.update(x.row(i), y.row(i), weights.size() > 0 ? weights[i] : 1);
  };
  Job job(execution, x.rows());
  if (!execution.progress || x.rows() < kRowsWorthCancelling) {
    job.finish();
    for (Index i = 0; i < x.rows(); ++i) learn(*supervisor_, i);
    return;
  }
  auto draft = std::make_unique<online::Supervisor>(*supervisor_);
  for (Index i = 0; i < x.rows(); ++i) {
    checkpoint();
    learn(*draft, i);
    job.advance(1);
  }
  job.finish();
  supervisor_ = std::move(draft);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a writable Ref is passed by value
void OnlineLWPLS::predict(const SampleView& x, SampleOut mean) const {
  online::Scratch unused(n_outputs());
  predict(x, mean, Eigen::Map<Vector>(unused.data(), n_outputs()));
}

void OnlineLWPLS::predict(const SampleView& x, SampleOut mean, SampleOut std) const {
  require_sample(x, n_features(), kAnyFinite, "x");
  require_size(mean.size(), n_outputs(), "mean");
  require_size(std.size(), n_outputs(), "std");
  if (n_samples_seen() == 0) {
    mean.setZero();
  } else {
    online::Estimate estimate(n_outputs());
    online::Query(supervisor_->model(), x).predict(estimate);
    mean = estimate.mean.row().transpose();
    std = estimate.variance.row().sqrt().transpose();
  }
  if (n_samples_seen() < 2) std.setConstant(HUGE_VAL);
}

void OnlineLWPLS::feedforward(const SampleView& x, SampleOut out) const {
  require_sample(x, n_features(), kAnyFinite, "x");
  require_size(out.size(), n_outputs(), "out");
  if (n_samples_seen() == 0) {
    out.setZero();
  } else {
    supervisor_->feedforward(x, out);
  }
}

void OnlineLWPLS::jacobian(const SampleView& x, JacobianOut out) const {
  require_sample(x, n_features(), kAnyFinite, "x");
  require(out.rows() == n_outputs() && out.cols() == n_features(), "the Jacobian must be ",
          n_outputs(), " by ", n_features(), ", got ", out.rows(), " by ", out.cols());
  if (n_samples_seen() == 0) {
    out.setZero();
  } else {
    online::Query(supervisor_->model(), x).differentiate(out);
  }
}

OnlinePrediction OnlineLWPLS::predict_rows(const MatrixView& x, const Execution& execution) const {
  require_queries(x, n_features(), "X");
  OnlinePrediction result{Matrix(x.rows(), n_outputs()), Matrix(x.rows(), n_outputs())};
  Job job(execution, x.rows());
  parallel_for(job, x.rows(), kRowsPerChunk, [&] {
    return [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) predict(x.row(i), result.mean.row(i), result.std.row(i));
      job.advance(end - begin);
    };
  });
  job.finish();
  return result;
}

Index OnlineLWPLS::n_features() const { return supervisor_->model().inputs(); }
Index OnlineLWPLS::n_outputs() const { return supervisor_->model().outputs(); }
Index OnlineLWPLS::n_fields() const {
  const online::Atlas& atlas = supervisor_->model().atlas;
  return atlas.size() - atlas.vacancies();
}
Index OnlineLWPLS::n_samples_seen() const { return supervisor_->samples_seen(); }
Index OnlineLWPLS::n_skipped() const { return supervisor_->skipped(); }
Index OnlineLWPLS::n_changes() const { return supervisor_->changes(); }
const OnlineOptions& OnlineLWPLS::options() const { return supervisor_->options(); }

std::string OnlineLWPLS::to_bytes(const Metadata& metadata) const {
  Record record = online::Archive::save(*supervisor_);
  record.set("inputs", n_features()).set("outputs", n_outputs());
  record.set("max_fields", options().max_fields).set("half_life", options().half_life);
  record.set("input_scale", options().input_scale);
  return encode_model(kType, record, completed(metadata), n_features());
}

OnlineLWPLS OnlineLWPLS::from_bytes(std::string_view bytes, bool preallocate) {
  Metadata metadata;
  const Record record = decode_model(bytes, kType, &metadata);
  const Index inputs = record.integer("inputs", 1, kMostColumns);
  const Index outputs = record.integer("outputs", 1, kMostColumns);
  OnlineOptions options;
  options.max_fields = record.integer("max_fields", 1, kMostFields);
  options.half_life = record.optional_number("half_life");
  options.input_scale = record.vector("input_scale");
  options.preallocate = false;
  OnlineLWPLS model(inputs, outputs, options);
  online::Archive::restore(record, *model.supervisor_);
  model.set_metadata(std::move(metadata));
  const bool is_small = mebibytes(inputs, outputs, options.max_fields) <= kMebibytesReservedOnLoad;
  if (preallocate && is_small) model.reserve();
  return model;
}

}  // namespace localdr
