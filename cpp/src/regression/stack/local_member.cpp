#include "regression/stack/local_member.hpp"

#include <utility>

namespace localdr {

Record record_of(const ModelOptions& options) {
  Record record;
  record.set("method", options.method).set("n_components", options.n_components);
  record.set("variance", options.variance)
      .set("max_iter", options.max_iter)
      .set("tol", options.tol);
  return record;
}

ModelOptions model_options_from(const Record& record) {
  const ModelOptions options{
      record.choice("method", kLastMethod), record.optional_integer("n_components", 1),
      record.optional_number("variance"), record.integer("max_iter", 1), record.number("tol")};
  require_intact(options.variance.value_or(1) > 0 && options.tol >= 0, "an option is out of range");
  return options;
}

LocalMember::LocalMember(const Context& context, Embedding embedding, const ModelOptions& options)
    : options_(options) {
  if (!embedding.is_euclidean()) own_index_.emplace(std::move(embedding), context.set.x.matrix());
}

LocalMember::LocalMember(const Record& record, const Context& context,
                         const std::vector<Candidate>& saved)
    : LocalMember(context, Embedding(record.record("embedding"), context.set.x_scaling),
                  model_options_from(record.record("options"))) {
  for (const Candidate& candidate : saved) {
    require_intact(candidate.locality.has_value(), "a local member has no kernel");
  }
  if (record.has("fallback"))
    fallback_ = FallbackRule::from(record.record("fallback"), context.set);
}

Record LocalMember::own_record() const {
  Record record;
  record.set("kind", "local").set("options", record_of(options_));
  record.set("embedding", (own_index_ ? own_index_->embedding() : Embedding()).record());
  if (fallback_) record.set("fallback", fallback_->record());
  return record;
}

void LocalMember::prepare(View& view, const Samples& samples, const Targets& targets,
                          bool shortcuts) const {
  if (!own_index_) view.prepare_search(samples, !fit(0).locality.n_neighbors);
  const MethodTraits& traits = traits_of(options_.method);
  const bool has_shortcut =
      traits.follows_y || (traits.is_principal && fit(0).locality.n_neighbors);
  if (!shortcuts || options_.variance || !has_shortcut) return;
  for (Index c = 0; c < size_of(candidates); ++c) {
    view.prepare_shortcut(view.set(samples, targets), fit(c).locality.n_neighbors);
  }
}

void LocalMember::follow(const Context& context) {
  if (own_index_) own_index_->append(context.set.x.matrix(own_index_->size()));
}

FitSource LocalMember::source(const Context& context) const {
  return {context.set, own_index_ ? *own_index_ : context.view.index(), context.view.cache(),
          options_};
}

LocalFit LocalMember::fit(Index candidate) const {
  return {candidates[candidate].locality.value_or(Locality()),
          {{candidates[candidate].count}, options_.variance.value_or(1)}};
}

LocalModel LocalMember::local_model(Job& job, const Context& context, const MatrixView& query,
                                    Index candidate, Neighborhood& rows) const {
  const auto keep = [&](Index /*query*/, const Neighborhood& found) { rows = found; };
  weigh_queries(job, source(context), fit(candidate).locality, query, {}, [&] { return keep; });
  DirectSolver solver(context.set, options_);
  solver.prepare(rows, fit(candidate).request.limit());
  return solver.describe(rows);
}

void LocalMember::answer(Job& job, const Context& context, const MatrixView& queries, bool slopes,
                         const Listener& listen) const {
  // Rising counts in one locality come from one fit.
  std::vector<LocalFit> fits;
  std::vector<Index> first_candidate;
  for (Index c = 0; c < size_of(candidates); ++c) {
    if (c > 0 && candidates[c].locality == candidates[c - 1].locality &&
        candidates[c].count > candidates[c - 1].count) {
      fits.back().request.counts.push_back(candidates[c].count);
    } else {
      fits.push_back(fit(c));
      fits.back().request.diagnostics = slopes;
      first_candidate.push_back(c);
    }
  }
  const auto make_consumer = [&] {
    return [&, blend = Fallback(context.set, fallback_), prediction = Vector(context.set.outputs()),
            blended_slopes = Table()](Index row, Index f, const Query& query) mutable {
      blend.start(query);
      for (Index entry = 0; entry < query.estimates.predictions.rows(); ++entry) {
        blend.predict(entry, prediction.data());
        if (slopes) blend.slopes(entry, blended_slopes);
        listen(row, first_candidate[f] + entry,
               {prediction.data(), blended_slopes, &query, entry, blend.share(entry)});
      }
    };
  };
  FitSource from = source(context);
  from.stored_queries = context.stored_queries;
  solve_queries(job, from, fits, queries, context.filter, make_consumer);
}

}  // namespace localdr
