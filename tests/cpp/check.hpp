#pragma once

// A minimal test harness, so that the C++ tests need nothing but a compiler.

#include <functional>
#include <localdr/types.hpp>
#include <string>

namespace check {

bool add_test(const char* name, void (*body)()) noexcept;
void expect(bool condition, const char* text, int line);

/// The message of the std::invalid_argument that `call` throws, or "nothing was thrown".
std::string refusal(const std::function<void()>& call);

/// Standard normal values that depend only on the seed.
localdr::Matrix random_matrix(localdr::Index rows, localdr::Index cols, unsigned seed);

/// The largest absolute difference: infinite if the shapes differ, NaN if a value is.
double difference(const localdr::MatrixView& a, const localdr::MatrixView& b);

}  // namespace check

#define TEST(name)                                               \
  static void name();                                            \
  static const bool name##_added = check::add_test(#name, name); \
  static void name()

#define CHECK(condition) check::expect((condition), #condition, __LINE__)

/// The statement must throw std::invalid_argument with `words` in its message.
#define CHECK_REFUSED(statement, words) \
  CHECK(check::refusal([&] { statement; }).find(words) != std::string::npos)
