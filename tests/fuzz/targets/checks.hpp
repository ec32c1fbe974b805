// What the targets share.
#pragma once

#include <array>
#include <sluice/error.hpp>
#include <sluice/value.hpp>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace sluice::fuzz {

/// A broken promise. It is no sluice::Error, so nothing takes it for a refusal.
struct Violation : std::logic_error {
  using std::logic_error::logic_error;
};

void require(bool holds, std::string_view promise, std::string_view detail = {});

/// False if `work` throws `Refusal`, which must then give a cause. Any other exception passes through.
template <class Refusal, class Work>
bool accepts(Work work) {
  try {
    work();
    return true;
  } catch (const Refusal& refusal) {
    require(*refusal.what() != '\0', "a refusal gives its cause");
    return false;
  }
}

/// It is a value that its type allows, and its text form gives it back.
void check_value(const Value& value);
/// They are in order, and each has a line and a message that can be shown.
void check_problems(const std::vector<Problem>& problems);

/// Removes and returns the first line.
std::string_view take_line(std::string_view& text);

/// A zone's name is a path, so a program with the targets loads only these. They have gaps at midnight, changes of half
/// an hour and of two, a skipped day, and offsets of 30 and 45 minutes.
inline constexpr auto zones = std::to_array<std::string_view>(
    {"UTC", "Europe/Berlin", "America/New_York", "America/Sao_Paulo", "America/St_Johns", "America/Havana",
     "Australia/Lord_Howe", "Asia/Kolkata", "Asia/Kathmandu", "Pacific/Apia", "Pacific/Chatham", "Antarctica/Troll",
     "Africa/Casablanca"});

}  // namespace sluice::fuzz
