#pragma once

#include <string>
#include <string_view>

namespace sluice::runtime::triggers::mail {

/// What a reader would see, with a line for each block. Both are UTF-8.
std::string text_in_html(std::string_view html);

}  // namespace sluice::runtime::triggers::mail
