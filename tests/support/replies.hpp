#pragma once

#include <gmock/gmock.h>

#include "http_client.hpp"

namespace sluice::test {

MATCHER_P2(IsError, status, cause, "") {
  *result_listener << arg.status << " " << arg.body;
  return arg.status == status && arg.json()["exception"].text().contains(cause);
}

/// The body of a reply that must have this status.
inline Json expect(int status, const HttpReply& reply) {
  EXPECT_EQ(reply.status, status) << reply.body;
  return reply.body.empty() ? Json() : reply.json();
}

}  // namespace sluice::test
