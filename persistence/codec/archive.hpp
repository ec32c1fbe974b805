// A compact binary form. Integers are zigzag varints, and text and lists start with their length. A record is its
// length in bytes and then its fields, less the empty ones at the end, so a field added last reads as empty from older
// data.
#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <sluice/error.hpp>
#include <sluice/value.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace sluice::persistence::codec {

template <class T>
concept Number = std::integral<T> || std::is_enum_v<T>;

/// Specialised for each record with `static void each(auto& record, auto& archive)`, which passes all of its fields.
template <class Record>
struct Fields;

template <class T>
concept Record = requires { sizeof(Fields<T>); };

/// A field that is stored as its distance from a known number, which is shorter.
template <class T>
struct Relative {
  T& value;
  std::int64_t base;
};

class Writer {
 public:
  std::string bytes;

  /// Writes one record.
  template <class... Each>
  void operator()(const Each&... fields) {
    const std::size_t start = bytes.size();
    std::size_t end = start;
    const auto put_field = [&](const auto& field) {
      const std::size_t before = bytes.size();
      put(field);
      if (bytes.size() != before + 1 || bytes.back() != 0) end = bytes.size();
    };
    (put_field(fields), ...);
    bytes.resize(end);
    Writer length;
    length.put(end - start);
    bytes.insert(start, length.bytes);
  }

  void put(Number auto number) {
    const auto value = static_cast<std::int64_t>(number);
    std::uint64_t bits = (static_cast<std::uint64_t>(value) << 1U) ^ (value < 0 ? ~std::uint64_t{0} : 0);
    for (; bits >= 0x80; bits >>= 7U) bytes += static_cast<char>(bits | 0x80U);
    bytes += static_cast<char>(bits);
  }
  void put(Time time) { put(time.time_since_epoch().count()); }
  void put(Relative<const Time> time) { put(time.value - Duration(time.base)); }
  void put(Relative<const std::int64_t> key) {
    put(key.value == 0 ? 0 : key.value - key.base + (key.value >= key.base ? 1 : 0));
  }
  void put(const std::string& text) {
    put(text.size());
    bytes += text;
  }
  void put(const Value& value) { (*this)(value.type(), value.bits(), value.text()); }
  template <class First, class Second>
  void put(const std::pair<First, Second>& pair) {
    put(pair.first);
    put(pair.second);
  }
  template <class T>
  void put(const std::optional<T>& maybe) {
    put(maybe.has_value());
    if (maybe) put(*maybe);
  }
  template <class List>
    requires requires(List list) { list.size(); } && (!Record<List>)
  void put(const List& list) {
    put(list.size());
    for (const auto& item : list) put(item);
  }
  template <Record T>
  void put(const T& record) {
    Fields<T>::each(record, *this);
  }
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  /// Reads one record, or its first fields.
  template <class... Each>
  void operator()(Each&&... fields) {
    Reader record(take(length()));
    const auto get_field = [&](auto& field) {
      if (record.at_end()) record.rest_ = {&empty_field, 1};
      record.get(field);
    };
    (get_field(fields), ...);
  }

  template <Number T>
  void get(T& number) {
    std::uint64_t bits = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<unsigned char>(take(1)[0]);
      if (shift > 63) damaged();
      bits |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) break;
    }
    const auto value = static_cast<std::int64_t>((bits >> 1U) ^ ((bits & 1U) != 0 ? ~std::uint64_t{0} : 0));
    number = static_cast<T>(value);
    if (static_cast<std::int64_t>(number) != value) damaged();
  }
  void get(Time& time) { time = Time(Duration(next<std::int64_t>())); }
  void get(Relative<Time> time) { time.value = Time(Duration(sum(time.base, next<std::int64_t>()))); }
  void get(Relative<std::int64_t> key) {
    const auto distance = next<std::int64_t>();
    key.value = distance == 0 ? 0 : sum(key.base, distance - (distance > 0 ? 1 : 0));
  }
  void get(std::string& text) { text = take(length()); }
  void get(std::string_view& text) { text = take(length()); }
  void get(Value& value) {
    Type type{};
    std::int64_t bits = 0;
    std::string text;
    (*this)(type, bits, text);
    if (type > Type::bytes) damaged();
    value = Value::from_parts(type, bits, std::move(text));
  }
  template <class T>
  void get(std::optional<T>& maybe) {
    if (next<bool>()) get(maybe.emplace());
  }
  template <class T>
  void get(std::vector<T>& list) {
    for (auto count = length(); count > 0; --count) get(list.emplace_back());
  }
  template <class T>
  void get(std::set<T>& set) {
    for (auto count = length(); count > 0; --count) set.insert(set.end(), next<T>());
  }
  template <class Name, class T, class Less>
  void get(std::map<Name, T, Less>& map) {
    for (auto count = length(); count > 0; --count) get(map.try_emplace(map.end(), next<Name>())->second);
  }
  template <Record T>
  void get(T& record) {
    Fields<T>::each(record, *this);
  }

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

  [[noreturn]] static void damaged() { throw StorageError("the database is damaged: stored state cannot be read"); }

 private:
  static constexpr char empty_field = 0;

  static std::int64_t sum(std::int64_t base, std::int64_t distance) {
    std::int64_t result = 0;
    if (__builtin_add_overflow(base, distance, &result)) damaged();
    return result;
  }

  /// Of something that follows, each item of which takes at least a byte.
  std::size_t length() {
    const auto count = next<std::size_t>();
    if (count > rest_.size()) damaged();
    return count;
  }

  std::string_view take(std::size_t count) {
    if (count > rest_.size()) damaged();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace sluice::persistence::codec
