#include "rest/http/admission.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/json.hpp>

namespace sluice::rest::http {
namespace {

/// A body that weighs less is not counted, so that uploads never hold up ordinary calls.
constexpr std::size_t small_body = std::size_t{32} << 10U;

/// Two bytes of JSON can become a whole value in memory. Marks inside strings count too, which errs on the safe side.
std::size_t weight_of_values(std::string_view json) {
  return sizeof(Json::Member) * std::ranges::count_if(json, [](char c) { return c == ',' || c == '[' || c == '{'; });
}

}  // namespace

void Admission::begin_work(Caller caller) {
  caller_ = caller;
  resume_work();
}

void Admission::resume_work() {
  if (!caller_ || long_poll_ || work_.grow_to(1)) return;
  throw Refusal(503, fmt::format("{} requests are being worked on already; try again later", work_.most()));
}

std::stop_token Admission::begin_long_poll(int socket) {
  if (!long_poll_) long_poll_.emplace(capacity_.long_polls, socket);
  pause_work();
  return long_poll_->token();
}

std::size_t Admission::body_limit() const {
  const Limits& limits = capacity_.limits;
  return caller_ == Caller::anonymous ? std::min(limits.callback_body_bytes, limits.body_bytes) : limits.body_bytes;
}

bool Admission::take_body(std::string_view bytes, bool is_json) {
  body_weight_ += bytes.size() + (is_json ? weight_of_values(bytes) : 0);
  if (body_weight_ <= small_body) return true;
  if (!body_) body_.emplace(caller_ == Caller::anonymous ? capacity_.anonymous_bodies : capacity_.bodies);
  // A body within its own limit always fits when it is alone.
  return body_->grow_to(std::min(body_weight_, body_->most()));
}

}  // namespace sluice::rest::http
