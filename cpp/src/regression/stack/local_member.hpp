#pragma once

#include "regression/engine/fallback.hpp"
#include "regression/stack/member.hpp"

namespace localdr {

/// A method fitted around each query. One search in its metric serves all its candidates.
class LocalMember : public Lead {
 public:
  /// Of `options` it reads all but the count.
  LocalMember(const Context& context, Embedding embedding, const ModelOptions& options);
  LocalMember(const Record& record, const Context& context, const std::vector<Candidate>& saved);

  std::shared_ptr<Member> clone() const override { return std::make_shared<LocalMember>(*this); }
  void answer(Job& job, const Context& context, const MatrixView& queries, bool slopes,
              const Listener& listen) const override;
  LocalModel local_model(Job& job, const Context& context, const MatrixView& query, Index candidate,
                         Neighborhood& rows) const override;
  void prepare(View& view, const Samples& samples, const Targets& targets,
               bool shortcuts) const override;
  void follow(const Context& context) override;
  void fall_back_on(const FallbackRule& rule) override { fallback_ = rule; }
  FitSource source(const Context& context) const override;
  LocalFit fit(Index candidate) const override;

 private:
  Record own_record() const override;

  ModelOptions options_;
  std::optional<FallbackRule> fallback_;
  // Empty in the Euclidean metric, whose index the view holds.
  std::optional<NeighborIndex> own_index_;
};

/// The fields that a member, or an estimator, saves of its options.
Record record_of(const ModelOptions& options);
ModelOptions model_options_from(const Record& record);

}  // namespace localdr
