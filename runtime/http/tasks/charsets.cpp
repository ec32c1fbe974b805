#include "tasks/charsets.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>

#include "definitions/values/text.hpp"

namespace sluice::runtime::http {

namespace text = definitions::text;

std::optional<std::string> recode(std::string text, const std::string& from, const std::string& to) {
  if (text::same_letters(from, to)) return text;
  iconv_t opened = ::iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) return std::nullopt;
  const std::unique_ptr<void, decltype(&::iconv_close)> converter(opened, ::iconv_close);
  std::string result;
  std::array<char, 4096> block{};
  char* in = text.data();
  // The last round, with no input, ends a charset's shift state.
  for (std::size_t left = text.size();;) {
    const bool is_last = left == 0;
    char* out = block.data();
    std::size_t room = block.size();
    const auto status = static_cast<std::ptrdiff_t>(::iconv(opened, is_last ? nullptr : &in, &left, &out, &room));
    if (status < 0 && errno != E2BIG) return std::nullopt;
    result.append(block.data(), out);
    if (is_last) return result;
  }
}

std::string charset_of(std::string_view media_type) {
  constexpr std::string_view key = "charset=";
  for (std::string_view parameter : text::split(media_type, ';')) {
    parameter = text::trim(parameter);
    if (!text::same_letters(parameter.substr(0, key.size()), key)) continue;
    std::string name(parameter.substr(key.size()));
    std::erase(name, '"');
    return name;
  }
  return {};
}

}  // namespace sluice::runtime::http
