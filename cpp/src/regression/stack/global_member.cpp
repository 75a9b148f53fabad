#include "regression/stack/global_member.hpp"

#include "regression/tuning/global_fits.hpp"

namespace localdr {

GlobalMember::GlobalMember(std::map<Index, LinearFit> fits) : fits_(std::move(fits)) {
  for (const auto& [count, fit] : fits_) candidates.push_back({std::nullopt, count, 0});
}

GlobalMember::GlobalMember(LinearFit fit, Index count, double weight) {
  fits_[count] = std::move(fit);
  candidates.push_back({std::nullopt, count, weight});
}

GlobalMember::GlobalMember(const Record& record, const Context& context,
                           const std::vector<Candidate>& saved) {
  auto candidate = saved.begin();
  for (const Record& fit : record.records("fits", size_of(saved))) {
    fits_[candidate++->count] = LinearFit(fit, context.set);
  }
}

Record GlobalMember::own_record() const {
  std::vector<Record> fits;
  fits.reserve(candidates.size());
  for (const Candidate& candidate : candidates) fits.push_back(fit(candidate.count).record());
  return Record().set("kind", "global").set("fits", std::move(fits));
}

LocalModel GlobalMember::local_model(Job& job, const Context& context, const MatrixView& /*query*/,
                                     Index candidate, Neighborhood& rows) const {
  rows = global_rows(context.set.targets);
  DirectSolver solver(context.set, {});
  solver.prepare(rows, {candidates[candidate].count});
  job.advance(1);
  return solver.describe(rows);
}

void GlobalMember::answer(Job& job, const Context& context, const MatrixView& queries,
                          bool /*slopes*/, const Listener& listen) const {
  constexpr Index kValuesPerChunk = 1 << 17;
  // The counts of one fit share an anchor, so a query's offset from it is found once.
  std::vector<std::pair<const LinearFit*, bool>> models;
  for (const Candidate& candidate : candidates) {
    const LinearFit& model = fit(candidate.count);
    models.emplace_back(&model, !models.empty() && model.has_anchor_of(*models.back().first));
  }
  const auto make_worker = [&] {
    return [&, prediction = Vector(context.set.outputs()), workspace = Table()](Index begin,
                                                                                Index end) mutable {
      for (Index row = begin; row < end; ++row) {
        for (Index c = 0; c < size_of(models); ++c) {
          const auto [model, has_offset] = models[c];
          if (has_offset) {
            model->predict_from_offset(context.set, workspace, prediction.data());
          } else {
            model->predict(context.set, queries.row(row).data(), prediction.data(), workspace);
          }
          listen(row, c, {prediction.data(), model->slopes()});
        }
      }
      job.advance(end - begin);
    };
  };
  parallel_for(job, queries.rows(), 1 + kValuesPerChunk / queries.cols(), make_worker);
}

}  // namespace localdr
