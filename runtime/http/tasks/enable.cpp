#include <algorithm>

#include "definitions/model/built_ins.hpp"
#include "tasks/tasks.hpp"

namespace sluice {

void enable_outbound_tasks(Handlers& handlers, const OutboundOptions& options) {
  using namespace runtime;
  using namespace runtime::http;
  namespace built_ins = definitions::built_ins;
  check(options.http);
  options.mail.check();
  for (const std::string& login : {options.mail.user, options.mail.password})
    Filler(options.secrets).fill(parts_of(login));

  const auto transport = std::make_shared<Transport>(options.network, options.secrets);
  const auto add = [&](std::string_view name, auto run, Duration longest_call) {
    // The call's own timeout comes first, since its error names the server.
    handlers.add(std::string(name), [=](Task& task) { run(task, *transport, options); },
                 {.timeout = longest_call + std::chrono::seconds(1), .concurrency = options.concurrency});
  };
  add(built_ins::http_handler, run_http_task, std::max(options.http.timeout, built_ins::longest_request));
  add(built_ins::mail_handler, run_mail_task, options.mail.limits.timeout);
}

}  // namespace sluice
