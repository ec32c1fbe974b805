#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace sluice::runtime::crypto {

/// Needed before any direct call of libsodium.
void initialise();
std::string hex(std::string_view bytes);

std::string random_bytes(std::size_t count);
/// Above zero.
std::int64_t random_number();
/// 16 bytes of BLAKE2b.
std::string digest(std::string_view bytes);
/// 32 hexadecimal digits of keyed BLAKE2b. `key` has 32 bytes.
std::string sign(std::string_view text, const std::string& key);

enum class Sha : std::uint8_t { sha256, sha512 };
/// The bytes of the HMAC of `parts` in a row. `key` has any length.
std::string hmac(Sha sha, std::string_view key, std::initializer_list<std::string_view> parts);

/// Takes the same time wherever they differ.
bool are_equal(std::string_view a, std::string_view b);

}  // namespace sluice::runtime::crypto
