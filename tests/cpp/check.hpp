#pragma once

// A minimal test harness, so that the C++ tests need nothing but a compiler.

#include <functional>
#include <localdr/types.hpp>
#include <sstream>
#include <string>
#include <type_traits>

namespace check {

bool add_test(const char* name, void (*body)()) noexcept;

template <class T, class = void>
struct IsPrintable : std::false_type {};
template <class T>
struct IsPrintable<T,
                   std::void_t<decltype(std::declval<std::ostream&>() << std::declval<const T&>())>>
    : std::true_type {};

template <class T>
std::string show(const T& value) {
  std::ostringstream text;
  text.precision(17);
  if constexpr (IsPrintable<T>::value) {
    text << value;
  } else if constexpr (std::is_enum_v<T>) {
    text << static_cast<long long>(value);
  } else {
    text << "(not printable)";
  }
  return text.str();
}

/// The result of a comparison. Only a failed one is described, so a check allocates nothing.
struct Comparison {
  explicit operator bool() const { return holds; }

  bool holds;
  std::string values;
};

/// The left side of a checked condition.
template <class Left>
struct Operand {
  explicit operator bool() const { return static_cast<bool>(left); }

#define CHECK_COMPARISON(op)                                \
  template <class Right>                                    \
  Comparison operator op(const Right& right) && {           \
    if (left op right) return {true, {}};                   \
    return {false, show(left) + " " #op " " + show(right)}; \
  }
  CHECK_COMPARISON(==)
  CHECK_COMPARISON(!=)
  CHECK_COMPARISON(<)
  CHECK_COMPARISON(<=)
  CHECK_COMPARISON(>)
  CHECK_COMPARISON(>=)
#undef CHECK_COMPARISON

  const Left& left;
};

/// `Capture() <= a < b` groups as `(Capture() <= a) < b`, which gives both values to `Operand`.
struct Capture {
  template <class Left>
  Operand<Left> operator<=(const Left& left) && {
    return {left};
  }
};

void expect(const Comparison& comparison, const char* text, int line);

/// For a condition that is not one comparison.
template <class Condition>
void expect(const Condition& condition, const char* text, int line) {
  expect(Comparison{static_cast<bool>(condition), {}}, text, line);
}

void expect_words(const std::string& message, const std::string& words, int line);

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

/// A failed comparison reports the values on both sides.
// NOLINTNEXTLINE(bugprone-macro-parentheses,bugprone-chained-comparison)
#define CHECK(condition) check::expect(check::Capture() <= condition, #condition, __LINE__)

/// The statement must throw std::invalid_argument with `words` in its message.
#define CHECK_REFUSED(statement, words) \
  check::expect_words(check::refusal([&] { statement; }), words, __LINE__)
