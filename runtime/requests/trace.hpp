#pragma once

#include <sluice/records.hpp>

namespace sluice::runtime {

/// What W3C Trace Context allows to be passed on: nothing if `traceparent` is malformed, and no `tracestate` that is
/// too long or would not be one header line.
Trace accepted(Trace trace);

}  // namespace sluice::runtime
