#pragma once

#include <array>

#include "online/learner/scales.hpp"
#include "online/scratch.hpp"
#include "support/chance.hpp"

namespace localdr::online {

/// Tells a real event, such as a contact, from glitches. Glitches fall anywhere, however many they
/// are. An event has company: the samples near it are off alike more often than chance allows.
///
/// It keeps the latest wild samples, each with a few ordinary ones drawn from the time since the
/// one before. Both kinds thus come from the same stretch of the stream, wherever that has gone.
class EventTest {
 public:
  EventTest(Index inputs, Index outputs);

  void clear();
  /// `number` is the sample's place in the stream.
  void add_ordinary(const ConstRow& x, Index number);
  void add_wild(const ConstRow& x, const ConstRow& errors);
  /// The chance that glitches alone would give such company to an error of one output at x.
  double chance(const ConstRow& x, const Scales& scales, Index output, double error) const;

  void archive(Archive& archive);

 private:
  /// A wild sample and its ordinary ones. With more of those, fewer events are needed to rule out
  /// chance.
  static constexpr Index kGroup = 8;
  static constexpr Index kSamples = kWitnesses * kGroup;
  using Distances = Eigen::Array<double, 1, kSamples, Eigen::RowMajor | Eigen::DontAlign>;

  Index open_group() const { return wild_ % kWitnesses; }

  /// A row for each input, and kGroup columns for each group, of which the wild sample is the
  /// first.
  Table inputs_;
  /// A row for each group. It is 0 until the group has its wild sample.
  Table errors_;
  /// The ordinary samples that each group was drawn from.
  std::array<Index, kWitnesses> ordinary_{};
  Index wild_ = 0;
};

}  // namespace localdr::online
