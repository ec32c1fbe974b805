#pragma once

#include <string>

namespace sluice::runtime::triggers::mail {

/// As UTF-8, whatever the bytes are. If the charset is empty, unknown or wrong, they are read as UTF-8 if they are
/// that, and otherwise as windows-1252. A NUL is dropped.
std::string decode_text(std::string bytes, const std::string& charset = {});

}  // namespace sluice::runtime::triggers::mail
