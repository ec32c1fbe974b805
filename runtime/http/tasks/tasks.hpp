// The HTTP task and the mail task.
#pragma once

#include <sluice/outbound_tasks.hpp>

#include "definitions/values/text.hpp"
#include "runtime/secrets/filler.hpp"
#include "transport/transport.hpp"

namespace sluice::runtime::http {

void run_http_task(Task& task, Transport& transport, const OutboundOptions& options);
void run_mail_task(Task& task, Transport& transport, const OutboundOptions& options);

/// Runs `read`, and names the field in the InvalidArgument that it throws.
template <class Read>
auto in_field(std::string_view name, Read read) {
  try {
    return read();
  } catch (const InvalidArgument& error) {
    throw InvalidArgument("field '" + std::string(name) + "': " + error.what());
  }
}

/// A field that takes no secret, trimmed.
inline std::string field_text(Task& task, std::string_view name) {
  return std::string(definitions::text::trim(shown(task.field_parts(name))));
}

template <class Read>
auto read_field(Task& task, std::string_view name, Read read) {
  return in_field(name, [&] { return read(field_text(task, name)); });
}

/// Runs `call`. If it fails and `ignores` is set, the error goes to `variable`, if that has a name. A BPMN error is no
/// failure, and a call that was asked to stop must be made again.
template <class Call>
void attempt(Task& task, bool ignores, const std::string& variable, Call call) {
  try {
    call();
  } catch (const BpmnError&) {
    throw;
  } catch (const HandlerFailed& failure) {
    if (!ignores || task.stop_token().stop_requested()) throw;
    if (!variable.empty()) task.set(variable, failure.what());
  }
}

}  // namespace sluice::runtime::http
