#pragma once

#include <array>
#include <string_view>

namespace sluice::runtime::triggers::mail {

/// Those that GMime parses as addresses, also in an attached mail.
inline constexpr std::array address_headers{"From", "Sender", "Reply-To", "To", "Cc", "Bcc"};

/// Throws InvalidArgument for a mail on which GMime, which has no limits but that of depth, could run out of memory,
/// stack or time.
void check_bounds(std::string_view content);

}  // namespace sluice::runtime::triggers::mail
