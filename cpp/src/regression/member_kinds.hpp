#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "regression/stack/member.hpp"

namespace localdr {

class Family;

/// All that the rest of the library knows about one kind of member.
struct MemberKind {
  /// What its members save under "kind".
  std::string_view name;
  std::shared_ptr<Member> (*load)(const Record& record, const Context& context,
                                  const std::vector<Candidate>& candidates);
  /// Adds the members that are worth a trial on the family's view.
  void (*enter)(Family& family);
  /// Whether those score classes. Otherwise they predict a quantity.
  bool is_for_classes = false;
};

template <class Kind>
std::shared_ptr<Member> load_member(const Record& record, const Context& context,
                                    const std::vector<Candidate>& candidates) {
  return std::make_shared<Kind>(record, context, candidates);
}

/// The first is the global model, on which the others may fall back.
std::vector<MemberKind>& member_kinds();

}  // namespace localdr
