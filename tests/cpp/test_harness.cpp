#include <optional>
#include <stdexcept>

#include "check.hpp"

namespace {

// These tests cannot rely on CHECK to fail, since that is what they test.
void require_failure(const std::function<void()>& body, const std::string& words) {
  std::string message = "nothing failed";
  try {
    body();
  } catch (const std::logic_error& error) {
    message = error.what();
  }
  if (message.find(words) == std::string::npos) throw std::runtime_error(message);
}

}  // namespace

TEST(a_failed_comparison_prints_its_values) {
  const double error = 0.25;
  require_failure([&] { CHECK(2 * error < 0.125); }, "2 * error < 0.125, which is 0.5 < 0.125");
  require_failure([] { CHECK(std::string("one") == "two"); }, "which is one == two");
  require_failure([] { CHECK(3 == std::optional<int>(4)); }, "which is 3 == (not printable)");
}

TEST(other_conditions_fail_with_their_text) {
  const std::optional<int> none;
  require_failure([&] { CHECK(none); }, ": none");
  require_failure([&] { CHECK(none && *none > 1); }, ": none && *none > 1");
}

TEST(a_wrong_refusal_prints_its_message) {
  require_failure([] { CHECK_REFUSED(throw std::invalid_argument("too long"), "too short"); },
                  "got: too long");
}
