#include "definitions/values/text.hpp"

#include <sodium/utils.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <locale>
#include <sluice/error.hpp>
#include <sluice/value.hpp>

namespace sluice::definitions::text {
namespace {

std::string change_case(std::string_view text, bool to_capitals) {
  static const std::locale unicode("C.UTF-8");
  const auto& letters = std::use_facet<std::ctype<wchar_t>>(unicode);
  const auto& utf8 = std::use_facet<std::codecvt<wchar_t, char, std::mbstate_t>>(unicode);
  std::mbstate_t state{};
  std::string result;
  for (std::size_t size = 0; !text.empty(); text.remove_prefix(size)) {
    size = std::max<std::size_t>(character_size(text), 1);
    if (size == 1) {
      result += to_capitals ? upper(text.front()) : lower(text.front());
    } else if (to_capitals && text.starts_with("ß")) {
      result += "SS";
    } else {
      wchar_t wide = 0;
      const char* read = nullptr;
      wchar_t* decoded = nullptr;
      utf8.in(state, &text.front(), &text.front() + size, read, &wide, &wide + 1, decoded);
      wide = to_capitals ? letters.toupper(wide) : letters.tolower(wide);
      std::array<char, 8> bytes{};
      const wchar_t* taken = nullptr;
      char* end = nullptr;
      utf8.out(state, &wide, &wide + 1, taken, bytes.begin(), bytes.end(), end);
      result.append(bytes.begin(), end);
    }
  }
  return result;
}

}  // namespace

std::size_t character_size(std::string_view text) {
  const auto byte = [&](std::size_t at) -> unsigned {
    return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U;
  };
  const unsigned lead = byte(0);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  // The second byte's range rules out overlong forms, surrogates and code points past U+10FFFF.
  const unsigned low = lead == 0xE0 ? 0xA0 : (lead == 0xF0 ? 0x90 : 0x80);
  const unsigned high = lead == 0xED ? 0x9F : (lead == 0xF4 ? 0x8F : 0xBF);
  if (byte(1) < low || byte(1) > high) return 0;
  const std::size_t size = lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4);
  for (std::size_t at = 2; at < size; ++at) {
    if ((byte(at) & 0xC0U) != 0x80) return 0;
  }
  return size;
}

std::size_t valid_size(std::string_view text) {
  std::string_view rest = text;
  while (!rest.empty()) {
    const std::size_t size = character_size(rest);
    if (size == 0) break;
    rest.remove_prefix(size);
  }
  return text.size() - rest.size();
}

std::size_t length(std::string_view text) {
  const auto starts_character = [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80; };
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::string to_upper(std::string_view text) { return change_case(text, true); }
std::string to_lower(std::string_view text) { return change_case(text, false); }

std::size_t find(std::string_view text, std::string_view part, std::size_t from) {
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  if (found == nullptr) return std::string_view::npos;
  return static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

void append(std::string& text, std::string_view more) {
  if (text.size() + more.size() > Value::max_size) {
    throw InvalidArgument("the text would be past the limit of " + std::to_string(Value::max_size >> 20U) + " MiB");
  }
  text += more;
}

std::string quote(std::string_view text, std::size_t limit) {
  return "'" + printable(text, limit) + (text.size() > limit ? "...'" : "'");
}

std::string_view trim(std::string_view text) {
  const auto blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

bool same_letters(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, upper, upper);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::set<std::string> listed_names(std::string_view list) {
  std::set<std::string> names;
  for (const std::string_view name : split(list, ',')) names.emplace(trim(name));
  names.erase("");
  return names;
}

bool take(std::string_view& text, char c) {
  if (text.empty() || upper(text.front()) != upper(c)) return false;
  text.remove_prefix(1);
  return true;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

std::string to_base64(std::string_view bytes) {
  std::string encoded(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  sodium_bin2base64(encoded.data(), encoded.size(), reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                    sodium_base64_VARIANT_ORIGINAL);
  encoded.pop_back();
  return encoded;
}

std::optional<std::string> from_base64(std::string_view encoded) {
  std::string bytes(encoded.size(), '\0');
  std::size_t size = 0;
  if (sodium_base642bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(), encoded.data(), encoded.size(),
                        "\r\n", &size, nullptr, sodium_base64_VARIANT_ORIGINAL) != 0) {
    return std::nullopt;
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace sluice::definitions::text

namespace sluice {

bool is_utf8(std::string_view text) { return definitions::text::valid_size(text) == text.size(); }

std::string printable(std::string_view text, std::size_t limit) {
  std::string result;
  while (!text.empty()) {
    const std::size_t size = definitions::text::character_size(text);
    const std::string_view character = size == 0 ? definitions::text::replacement_character : text.substr(0, size);
    if (result.size() + character.size() > limit) break;
    result += character;
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return result;
}

}  // namespace sluice
