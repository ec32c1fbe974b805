#include "definitions/xml/encoding.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <pugixml.hpp>
#include <sluice/detail/file_text.hpp>
#include <sluice/error.hpp>
#include <sluice/value.hpp>

#include "definitions/values/text.hpp"

namespace sluice::definitions::xml {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string encoding_of(std::string_view bytes, const std::string& assumed) {
  pugi::xml_document head;
  const auto found = head.load_buffer(bytes.data(), std::min<std::size_t>(bytes.size(), 512), pugi::parse_declaration);
  switch (found.encoding) {
    case pugi::encoding_utf16_le:
      return "UTF-16LE";
    case pugi::encoding_utf16_be:
      return "UTF-16BE";
    case pugi::encoding_utf32_le:
      return "UTF-32LE";
    case pugi::encoding_utf32_be:
      return "UTF-32BE";
    default:
      break;
  }
  const std::string declared = head.child("xml").attribute("encoding").as_string();
  if (declared.empty()) return bytes.starts_with(byte_order_mark) ? "UTF-8" : assumed;
  // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
  const bool contradicted = bytes.starts_with(byte_order_mark) || text::same_letters(declared.substr(0, 6), "UTF-16");
  return contradicted ? "UTF-8" : declared;
}

}  // namespace

std::string to_utf8(std::string_view bytes, const std::string& assumed) {
  const std::string encoding = encoding_of(bytes, assumed);
  iconv_t converter = ::iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw SyntaxError{1, fmt::format("the encoding {} is unknown; save the file as UTF-8", text::quote(encoding))};
  }
  std::string text(bytes.size() * 4, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  ::iconv(converter, &in, &in_left, &out, &out_left);
  ::iconv_close(converter);
  text.resize(text.size() - out_left);
  // glibc lets numbers past U+10FFFF through.
  if (const std::size_t valid = text::valid_size(text); in_left != 0 || valid != text.size()) {
    throw SyntaxError{1 + static_cast<int>(std::ranges::count(text.substr(0, valid), '\n')),
                      fmt::format("a byte here is not valid {}; save the file as UTF-8, or name its real encoding in "
                                  "the <?xml?> declaration",
                                  printable(encoding, 100))};
  }
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text;
}

}  // namespace sluice::definitions::xml

std::string sluice::detail::file_text(std::string_view bytes) {
  try {
    return definitions::xml::to_utf8(bytes);
  } catch (const definitions::xml::SyntaxError& error) {
    throw InvalidArgument(fmt::format("a byte in line {} is not text; save the file as UTF-8", error.line));
  }
}
