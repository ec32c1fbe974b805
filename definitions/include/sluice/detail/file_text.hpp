#pragma once

#include <string>
#include <string_view>

namespace sluice::detail {

/// In UTF-8 and without a byte-order mark, as a model is read. Throws InvalidArgument, which names the line.
std::string file_text(std::string_view bytes);

}  // namespace sluice::detail
