#include "inputs/labels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <locale>
#include <map>
#include <set>
#include <sstream>
#include <string_view>

#include "localdr/columns.hpp"
#include "support/lists.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// Stands for the number in a pattern. No label holds it.
constexpr std::string_view kNumberMark{"\0", 1};
// Two numbers are the same within this share of the smallest step in their family.
constexpr double kShareOfStep = 0.01;
// A label without a family has no step. This share of its number allows for single precision.
constexpr double kShareOfNumber = 1e-6;

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

// The longest run of digits, with a decimal point or comma inside it.
std::string_view longest_number(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  const auto end_of_digits = [&](std::size_t from) {
    return std::min(text.find_first_not_of(kDigits, from), text.size());
  };
  std::string_view longest;
  for (auto start = text.find_first_of(kDigits); start < text.size();) {
    std::size_t end = end_of_digits(start);
    if (end < text.size() && (text[end] == '.' || text[end] == ',') &&
        end_of_digits(end + 1) > end + 1)
      end = end_of_digits(end + 1);
    if (end - start > longest.size()) longest = text.substr(start, end - start);
    start = text.find_first_of(kDigits, end);
  }
  return longest;
}

double tolerance_of(const Labels& labels, const std::vector<Index>& family) {
  std::vector<double> numbers = as_list(labels.numbers(family));
  std::sort(numbers.begin(), numbers.end());
  double step = std::numeric_limits<double>::infinity();
  for (Index i = 1; i < size_of(numbers); ++i) {
    if (numbers[i] > numbers[i - 1]) step = std::min(step, numbers[i] - numbers[i - 1]);
  }
  if (std::isfinite(step)) return kShareOfStep * step;
  return labels.is_plain(family[0]) ? kShareOfNumber * std::abs(numbers[0]) : 0;
}

}  // namespace

Labels::Labels(const std::vector<std::string>& texts) : numbers(texts.size()) {
  std::istringstream stream;
  stream.imbue(std::locale::classic());
  const auto read = [&](std::string text, double& number) {
    std::replace(text.begin(), text.end(), ',', '.');
    stream.clear();
    stream.str(text);
    return stream >> number && stream.eof() && std::isfinite(number);
  };
  for (Index i = 0; i < numbers.size(); ++i) {
    const std::string_view text = trimmed(texts[i]);
    std::string& pattern = patterns.emplace_back(text);
    const std::string_view part = longest_number(text);
    if (!part.empty() && read(pattern, numbers[i])) {
      pattern = kNumberMark;
    } else if (!part.empty() && read(std::string(part), numbers[i])) {
      pattern.replace(part.data() - text.data(), part.size(), kNumberMark);
    } else {
      numbers[i] = std::numeric_limits<double>::quiet_NaN();
    }
  }
}

bool Labels::is_plain(Index label) const {
  return patterns[label] == kNumberMark && !std::isnan(numbers[label]);
}

std::vector<std::vector<Index>> Labels::families() const {
  std::map<std::string_view, Index> places;
  std::vector<std::vector<Index>> families;
  for (Index i = 0; i < numbers.size(); ++i) {
    if (std::isnan(numbers[i])) continue;
    const auto [entry, is_new] = places.emplace(patterns[i], families.size());
    (is_new ? families.emplace_back() : families[entry->second]).push_back(i);
  }
  return families;
}

bool Labels::counts(const std::vector<Index>& family) const {
  const Vector own = numbers(family);
  return (own.minCoeff() == 0 || own.minCoeff() == 1) && own == own.array().round().matrix() &&
         own.maxCoeff() - own.minCoeff() == static_cast<double>(own.size() - 1);
}

bool Labels::are_positions() const {
  for (Index i = 0; i < numbers.size(); ++i) {
    if (!is_plain(i) || numbers[i] != static_cast<double>(i)) return false;
  }
  return true;
}

// Equal labels are paired in their given order.
std::vector<Index> find_labels(const Labels& wanted, const Labels& given) {
  const auto key_of = [](const Labels& labels, Index i, double shift) {
    return std::pair<std::string_view, double>(
        labels.patterns[i], std::isnan(labels.numbers[i]) ? 0 : labels.numbers[i] + shift);
  };
  std::multimap<std::pair<std::string_view, double>, Index> unused;
  for (Index i = 0; i < given.numbers.size(); ++i) unused.emplace(key_of(given, i, 0), i);
  Vector tolerances = Vector::Zero(wanted.numbers.size());
  for (const std::vector<Index>& family : wanted.families())
    tolerances(family).setConstant(tolerance_of(wanted, family));

  std::vector<Index> places(wanted.numbers.size(), -1);
  for (Index i = 0; i < size_of(places); ++i) {
    // Two different whole numbers name two columns, however close they are.
    const auto may_be_it = [&, number = wanted.numbers[i]](const auto& entry) {
      const double other = entry.first.second;
      return other == number || other != std::round(other) || number != std::round(number);
    };
    const auto end = unused.upper_bound(key_of(wanted, i, tolerances[i]));
    const auto found =
        std::find_if(unused.lower_bound(key_of(wanted, i, -tolerances[i])), end, may_be_it);
    if (found == end) continue;
    places[i] = found->second;
    unused.erase(found);
  }
  return places;
}

IndexVector match_columns(const std::vector<std::string>& fitted,
                          const std::vector<std::string>& given, const std::string& name) {
  const Labels ours(fitted);
  const Labels theirs(given);
  const Index count = size_of(fitted);
  const std::vector<Index> places = find_labels(ours, theirs);
  const Index missing = std::find(places.begin(), places.end(), -1) - places.begin();
  if (missing == count && size_of(given) == count) {
    std::set<std::string_view> seen;
    for (const std::string& label : fitted) {
      require(seen.insert(label).second || std::is_sorted(places.begin(), places.end()), name,
              " has its columns in another order, and several are labelled '", label, "'");
    }
    return Eigen::Map<const IndexVector>(places.data(), count);
  }
  if (ours.are_positions() || theirs.are_positions()) {
    require(size_of(given) == count, name, " has ", given.size(), " columns, but ", count,
            " were fitted");
    return IndexVector::LinSpaced(count, 0, count - 1);
  }

  std::vector<bool> used(given.size());
  for (const Index place : places) {
    if (place >= 0) used[place] = true;
  }
  const Index extra = std::find(used.begin(), used.end(), false) - used.begin();
  require(extra < size_of(given), name, " lacks the fitted column '",
          fitted[std::min(missing, count - 1)], "'");
  require(missing < count, name, " has a column '", given[extra], "' that was not fitted");
  refuse(name, " lacks the fitted column '", fitted[missing], "', and has a column '", given[extra],
         "' that was not fitted");
}

}  // namespace localdr
