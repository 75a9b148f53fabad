// The lazy estimators, and one local model.

#include <algorithm>
#include <utility>

#include "io/container.hpp"
#include "io/version1/intervals.hpp"
#include "io/version1/readers.hpp"

namespace localdr::version1 {
namespace {

// The numbers that version 1 gave to these choices and limits.
constexpr Index kLinearEmbedding = 2;
constexpr Index kTricubeKernel = 0;
constexpr Index kGaussianKernel = 1;
constexpr Index kMatrixMetric = 4;
constexpr Index kScoresMetric = 1;
constexpr Index kMostDirections = 20;
constexpr Index kMostMembers = 32;
constexpr Index kKeepOutliers = 1;
constexpr Index kUsualFolds = 10;
constexpr Index kUsualNeighbors = 100;
constexpr Index kNoGroupLabel = -Record::kLargest;
constexpr double kPlainRemotenessLimit = 4;

// Each statement reads one value, since C++ leaves the order of arguments open.
Record read_options(ByteReader& reader) {
  Record options;
  options.set("method", reader.integer(0));
  options.set("n_components", reader.optional_integer(1));
  options.set("variance", reader.optional_number());
  options.set("max_iter", reader.integer(1));
  options.set("tol", reader.number());
  options.set("n_neighbors", reader.optional_integer(1));
  options.set("kernel", reader.integer(0));
  options.set("bandwidth", reader.optional_number());
  options.set("metric", reader.integer(0));
  options.set("metric_components", reader.integer(1));
  options.set("metric_matrix", reader.matrix());
  options.set("scale", reader.flag());
  options.set("extrapolation", reader.integer(0));
  options.set("max_samples", reader.optional_integer(1));
  options.set("half_life", reader.optional_number());
  return options.set("outliers", kKeepOutliers).set("preprocess", std::vector<Record>());
}

Record read_samples(ByteReader& reader) {
  Record samples;
  samples.set("x", reader.matrix());
  samples.set("y", reader.matrix());
  samples.set("weights", reader.vector());
  samples.set("given", reader.integer(0));
  std::vector<Index> arrivals(samples.vector("weights").size());
  for (Index& arrival : arrivals) arrival = reader.integer(0);
  require_intact(
      !arrivals.empty() && samples.matrix("y", static_cast<Index>(arrivals.size())).size() > 0,
      "it has no training rows");
  // Version 1 knew no gaps, wavelengths, outliers or groups.
  samples.set("shares_with_gaps", Vector());
  samples.set("wavelengths", Vector()).set("gaps", std::vector<Index>());
  samples.set("outliers", std::vector<Record>());
  samples.set("labels", std::vector<Index>(arrivals.size(), kNoGroupLabel));
  return samples.set("arrivals", arrivals).set("groups", arrivals);
}

Record read_scaling(ByteReader& reader) {
  Record scaling;
  scaling.set("origin", reader.matrix());
  scaling.set("spreads", reader.matrix());
  return scaling.set("standardize", reader.flag());
}

Record raw_view(Record scaling) {
  return Record().set("steps", std::vector<Record>()).set("scaling", std::move(scaling));
}

Record read_linear_fit(ByteReader& reader) {
  Record fit;
  fit.set("anchor", reader.vector());
  fit.set("at_anchor", reader.vector());
  return fit.set("slopes", reader.matrix());
}

Record read_domain(ByteReader& reader) {
  Record domain;
  for (const char* limit : {"t2", "q_residual", "neighbor_distance"})
    domain.set(limit, reader.number());
  return domain.set("most_iterations", reader.integer(0));
}

Record fallback_of(Record global, double limit) {
  return Record()
      .set("global", std::move(global))
      .set("remoteness_limit", limit)
      .set("anchored", false);
}

Record member_of(const char* kind, std::vector<Record> candidates, Index metric = 0,
                 Index directions = 0) {
  Record member;
  member.set("kind", kind).set("view", 0).set("candidates", std::move(candidates));
  return member.set("metric", metric).set("metric_components", directions);
}

// The leading rows of a map, scaled as an embedding keeps them.
Record embedding_of(const Matrix& directions, Index count) {
  if (count == 0) return Record().set("kind", 0);
  Matrix map = directions.topRows(std::min(count, directions.rows()));
  if (map.rows() == 0) map.setZero(1, map.cols());
  const double largest = map.cwiseAbs().maxCoeff();
  if (largest > 0) map /= largest;
  return Record()
      .set("kind", kLinearEmbedding)
      .set("unit", largest > 0 ? largest : 1)
      .set("map", map);
}

struct SavedMember {
  Index metric = 0;
  Index directions = 0;
  std::vector<Record> candidates;
  double weight = 0;
};

SavedMember read_member(ByteReader& reader) {
  SavedMember member;
  member.metric = reader.integer(0);
  member.directions = reader.integer(0, kMostDirections);
  Record locality;
  locality.set("n_neighbors", reader.integer(1));
  locality.set("kernel", reader.integer(0));
  locality.set("bandwidth", reader.optional_number());
  for (Index left = reader.count(); left > 0; --left) {
    Record& candidate = member.candidates.emplace_back(locality).set("count", reader.integer(1));
    member.weight += candidate.set("weight", reader.number()).number("weight");
  }
  return member;
}

// Reads one output's members. Returns the weight of the heaviest local one too.
std::pair<std::vector<Record>, double> read_members(ByteReader& reader, Index inputs) {
  std::vector<SavedMember> locals;
  for (Index left = reader.integer(0, kMostMembers); left > 0; --left)
    locals.push_back(read_member(reader));
  const Index global_count = reader.integer(1);
  const double global_weight = reader.number();
  const double limit = reader.number();
  const Record global = read_linear_fit(reader);
  const Matrix scores = reader.matrix();
  const Matrix slopes = reader.matrix();
  require_intact(inputs > 0 && scores.cols() == inputs && slopes.cols() == inputs,
                 "a metric has the wrong shape");

  if (locals.empty()) {
    // Version 1 then described the queries by a local fit with the default settings.
    Record usual;
    usual.set("n_neighbors", kUsualNeighbors).set("kernel", kTricubeKernel);
    usual.set("count", global_count).set("weight", 0.0);
    locals.push_back({0, 0, {usual}, 0});
  }
  const Record pls = Record().set("method", 0).set("max_iter", 1).set("tol", 0.0);
  std::vector<Record> members;
  double heaviest = 0;
  for (SavedMember& local : locals) {
    heaviest = std::max(heaviest, local.weight);
    Record& member = members.emplace_back(
        member_of("local", std::move(local.candidates), local.metric, local.directions));
    member.set("embedding",
               embedding_of(local.metric == kScoresMetric ? scores : slopes, local.directions));
    member.set("options", pls).set("fallback", fallback_of(global, limit));
  }
  members.push_back(
      member_of("global", {Record().set("count", global_count).set("weight", global_weight)})
          .set("fits", global));
  return {std::move(members), heaviest};
}

std::vector<Index> read_list(ByteReader& reader, Index most) {
  std::vector<Index> values(reader.count());
  for (Index& value : values) value = reader.integer(0, most);
  return values;
}

}  // namespace

Record read_local_regressor(ByteReader& reader) {
  Record model;
  const Record options = read_options(reader);
  model.set("options", options).set("samples", read_samples(reader));
  model.set("views", raw_view(read_scaling(reader)));
  Record targets;
  targets.set("columns", first_numbers(model.record("samples").matrix("y").cols()));
  targets.set("scaling", read_scaling(reader))
      .set("half_life", options.optional_number("half_life"));

  Record embedding;
  if (embedding.set("kind", reader.integer(0)).integer("kind", 0) == kLinearEmbedding) {
    embedding.set("unit", reader.number());
    embedding.set("map", reader.matrix());
  }
  std::optional<Record> fallback;
  if (options.integer("extrapolation", 0) == 0)
    fallback = fallback_of(read_linear_fit(reader), kPlainRemotenessLimit);

  Record candidate;
  candidate.set("count", reader.optional_integer(1).value_or(Record::kLargest)).set("weight", 1.0);
  candidate.set("n_neighbors", options.optional_integer("n_neighbors", 1))
      .set("kernel", options.integer("kernel", 0));
  if (options.integer("kernel", 0) == kGaussianKernel &&
      options.integer("metric", 0) == kMatrixMetric)
    candidate.set("bandwidth", 1.0);
  candidate.set("bandwidth", options.optional_number("bandwidth"));
  Record member = member_of("local", {candidate});
  member.set("options", options).set("embedding", embedding).set("fallback", fallback);

  model.set(
      "predictors",
      Record().set("targets", targets).set("members", member).set("domain", read_domain(reader)));
  model.set("in_series", false).set("rows_derived_from", reader.integer(1));
  model.set("rows_since", reader.integer(0));
  return model;
}

Record read_local_classifier(ByteReader& reader) {
  const Index classes = reader.integer(1);
  Record model = decode_model(reader.text(), "LocalRegressor");
  model.set("n_classes", classes);
  return model;
}

Record read_auto_lwpls(ByteReader& reader) {
  const bool scale_was_given = reader.flag();
  const Record samples = read_samples(reader);
  const bool scale = reader.flag();
  const Matrix& y = samples.matrix("y");

  // Every output had a copy of the one scaling of X. The domain belonged to the output with the
  // heaviest local member.
  Record x_scaling;
  std::vector<Record> predictors;
  std::pair<double, Index> leading{-1, 0};
  for (Index j = 0; j < y.cols(); ++j) {
    x_scaling = read_scaling(reader);
    Record& predictor = predictors.emplace_back();
    predictor.set("targets", Record().set("columns", j).set("scaling", read_scaling(reader)));
    auto [members, heaviest] = read_members(reader, samples.matrix("x").cols());
    predictor.set("members", std::move(members));
    if (heaviest > leading.first) leading = {heaviest, j};
  }
  std::vector<Index> tested = read_list(reader, y.rows() - 1);
  const HeldOutRows held_out(samples, x_scaling, std::move(tested), read_list(reader, y.rows()));
  for (Index j = 0; j < y.cols(); ++j) {
    const Vector errors = reader.vector();
    const Record& y_scaling = predictors[j].record("targets").record("scaling");
    predictors[j].set("errors", held_out.error_model(y.col(j), y_scaling, errors, reader.vector()));
  }
  predictors[leading.second].set("domain", read_domain(reader));

  Record model;
  Record options;
  if (scale_was_given) options.set("scale", scale);
  options.set("outliers", kKeepOutliers).set("preprocess", std::vector<Record>());
  model.set("options", options).set("folds", kUsualFolds);
  model.set("in_series", true).set("rows_derived_from", y.rows()).set("rows_since", 0);
  model.set("samples", samples).set("views", raw_view(x_scaling));
  model.set("predictors", std::move(predictors));
  return model;
}

Record read_local_model(ByteReader& reader) {
  Record model;
  model.set("method", reader.integer(0));
  for (const char* name : {"coef", "components", "loadings"}) model.set(name, reader.matrix());
  for (const char* name :
       {"intercept", "center", "center_prediction", "explained_variance_ratio", "vip"}) {
    model.set(name, reader.vector());
  }
  model.set("effective_sample_size", reader.number());
  if (!reader.flag()) return model;
  Record factors;
  for (const char* name : {"noise_variance", "at_noise_floor"}) factors.set(name, reader.vector());
  factors.set("log_likelihood", reader.number());
  factors.set("n_iter", reader.integer(0));
  return model.set("factors", factors.set("converged", reader.flag()));
}

}  // namespace localdr::version1
