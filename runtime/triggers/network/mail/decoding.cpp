#include "runtime/triggers/network/mail/decoding.hpp"

#include <sluice/value.hpp>

#include "tasks/charsets.hpp"

namespace sluice::runtime::triggers::mail {

std::string decode_text(std::string bytes, const std::string& charset) {
  std::optional<std::string> text;
  if (!charset.empty()) text = http::recode(bytes, charset, "UTF-8");
  if (!text && !is_utf8(bytes)) text = http::recode(bytes, "WINDOWS-1252", "UTF-8");
  if (text) bytes = std::move(*text);
  std::erase(bytes, '\0');
  return is_utf8(bytes) ? bytes : printable(bytes, std::string::npos);
}

}  // namespace sluice::runtime::triggers::mail
