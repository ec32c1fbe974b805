#pragma once

#include <string_view>

namespace sluice::detail {

/// True if `unpack` takes a file of this name for a zip archive.
bool is_archive(std::string_view name);

}  // namespace sluice::detail
