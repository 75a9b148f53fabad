#pragma once

#include <utility>
#include <vector>

#include "io/record.hpp"

namespace localdr::online {

/// Saves an object to a record, or restores it from one. Each class thus lists its state only once,
/// in `archive(Archive&)`, which must change nothing unless the archive `is_restoring`.
class Archive {
 public:
  /// The most samples or events that a file may have counted, which leaves room to count on.
  static constexpr Index kLargestCount = Record::kLargest / 2;
  enum class Triangle { kLower, kUpper, kSymmetric };

  /// The `extras` are passed on to the object's `archive`.
  template <class Object, class... Extras>
  static Record save(const Object& object, const Extras&... extras) {
    Archive archive(nullptr);
    const_cast<Object&>(object).archive(archive, extras...);
    return std::move(archive.saved_);
  }
  template <class Object, class... Extras>
  static void restore(const Record& record, Object& object, const Extras&... extras) {
    Archive archive(&record);
    object.archive(archive, extras...);
  }

  bool is_restoring() const { return source_ != nullptr; }
  /// For a value that a record may lack: whether it is there to restore, or else `is_saved`.
  bool has(std::string_view name, bool is_saved = true) const {
    return source_ ? source_->has(name) : is_saved;
  }

  /// A table must have its shape already.
  void value(std::string_view name, Table& table);
  void value(std::string_view name, double& number);
  void non_negative(std::string_view name, Table& table);
  void non_negative(std::string_view name, double& number);
  /// One triangle of a square table, row by row. Of a symmetric one it is the lower.
  void triangle(std::string_view name, Table& table, Triangle triangle);
  void numbers(std::string_view name, double* first, Index count);
  void integers(std::string_view name, Index* first, Index count, Index most = kLargestCount);

  /// An integer, a flag or an enum.
  template <class Integer>
  void integer(std::string_view name, Integer& value, Index least = 0, Index most = kLargestCount) {
    if (source_) {
      value = static_cast<Integer>(source_->integer(name, least, most));
    } else {
      saved_.set(name, value);
    }
  }

  template <class Part, class... Extras>
  void part(std::string_view name, Part& part, const Extras&... extras) {
    if (source_) return restore(source_->record(name), part, extras...);
    saved_.set(name, save(part, extras...));
  }

  /// Saves the first `count` parts, or restores as many as there are. Returns their number. Each
  /// starts as `blank`, one at a time, so that empty records are refused before they cost memory.
  template <class Part>
  Index parts(std::string_view name, std::vector<Part>& parts, Index count, const Part& blank) {
    if (source_) {
      parts.clear();
      for (const Record& each : source_->records(name)) restore(each, parts.emplace_back(blank));
      return size_of(parts);
    }
    std::vector<Record> records(count);
    for (Index i = 0; i < count; ++i) records[i] = save(parts[i]);
    saved_.set(name, std::move(records));
    return count;
  }

 private:
  explicit Archive(const Record* source) : source_(source) {}

  const Record* source_;
  Record saved_;
};

}  // namespace localdr::online
