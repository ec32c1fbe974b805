#pragma once

#include <string_view>
#include <vector>

#include "rest/http/message.hpp"

namespace sluice::rest::http {

/// Splits a multipart/form-data body (RFC 7578). Throws Refusal.
std::vector<FormPart> parse_form(std::string_view content_type, std::string_view body);

}  // namespace sluice::rest::http
