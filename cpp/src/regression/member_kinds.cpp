#include "regression/member_kinds.hpp"

#include "regression/stack/global_member.hpp"
#include "regression/stack/kernel_member.hpp"
#include "regression/stack/local_member.hpp"
#include "regression/tuning/kernel_entries.hpp"
#include "regression/tuning/pls_entries.hpp"

namespace localdr {

std::vector<MemberKind>& member_kinds() {
  static std::vector<MemberKind> kinds{
      {"global", load_member<GlobalMember>, enter_global_pls},
      {"local", load_member<LocalMember>, enter_local_pls},
      {"kernel", load_member<KernelMember>, enter_kernels},
  };
  return kinds;
}

}  // namespace localdr
