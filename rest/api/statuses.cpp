#include "rest/api/statuses.hpp"

#include <array>
#include <new>
#include <sluice/error.hpp>

namespace sluice::rest {
namespace {

template <class Kind>
bool is(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

struct Mapping {
  bool (*applies)(const std::exception&);
  int status;
};

/// A class comes before its base.
constexpr auto mappings = std::to_array<Mapping>({
    {is<InvalidArgument>, 400},
    {is<Gone>, 410},
    {is<NotFound>, 404},
    {is<KeyReused>, 422},
    {is<NotLockOwner>, 403},
    {is<Conflict>, 409},
    {is<ReentrantCall>, 409},
    {is<HandlerFailed>, 502},
    {is<StepFailed>, 400},
    {is<Busy>, 503},
    {is<OutcomeUnknown>, 503},
    {is<std::bad_alloc>, 503},
});

int status_of(const std::exception& error) {
  if (const auto* refusal = dynamic_cast<const http::Refusal*>(&error)) return refusal->status;
  for (const auto& [applies, status] : mappings) {
    if (applies(error)) return status;
  }
  return 500;
}

}  // namespace

http::Response failure_reply(const std::exception& error, http::Caller caller) {
  const int status = status_of(error);
  if (status < 500 || is<http::Refusal>(error)) return http::error_response(status, error.what());
  // What went wrong inside the server is not for strangers.
  const bool may_tell = is<Error>(error) && caller == http::Caller::logged_in;
  const char* vague = status == 503 ? "the server or its database cannot take this now; try again"
                                    : "the request failed; see the server's log";
  http::Response response = http::error_response(status, may_tell ? error.what() : vague);
  response.fault = error.what();
  return response;
}

}  // namespace sluice::rest
