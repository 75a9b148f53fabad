#pragma once

#include "online/change_watch.hpp"

namespace localdr::online {

/// An alarm starts a new context at once, since a controller cannot wait. Its trial then asks
/// whether it was needed: the trusted context must soon prove wrong, and no older one may do as
/// well.
class Trial {
 public:
  enum class Finding {
    kNothing,
    kConfirmed,  // the trusted context is wrong; the trial goes on, as another may be right
    kReturn,     // `rival()` is to take over, and the new context to be given up
  };

  Trial() : leads_(1, kContexts) {}

  void begin();
  void end() { age_ = kTrialSamples; }
  bool is_on() const { return age_ < kTrialSamples; }
  /// Whether the new context is still too young for its errors to tell of another change.
  bool is_fresh() const { return age_ < kSettlingSamples; }

  /// Call it with each sample that is to be learned, and with the estimates of it that the current
  /// and the believed context made.
  Finding hear(const Model& model, const ChangeWatch& watch, Query& query, const Estimate& current,
               const Estimate& believed, const ConstRow& y, double weight);
  int rival() const { return rival_; }

  Record record() const;
  void restore(const Record& record);

 private:
  void weigh_trusted(const Model& model, const ChangeWatch& watch, Query& query,
                     const Estimate& believed, const ConstRow& y, double weight);

  /// The weight of the samples heard.
  double age_ = kTrialSamples;
  /// The weights of those that contradicted the trusted context, that bore it out, and the rest.
  double contradictions_ = 0;
  double acquittals_ = 0;
  double open_ = 0;
  /// The older contexts are heard in turn, one a sample, which bounds the time.
  int rival_ = 0;
  /// For each of them, the samples that it predicted as well as the new one, less the others.
  Table leads_;
};

}  // namespace localdr::online
