// What one poll costs on a mailbox of read mails.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sluice/engine.hpp>

#include "../support/dovecot.hpp"
#include "../support/relay.hpp"
#include "measure.hpp"

namespace sluice::benchmark {

/// It runs `sluice serve`, because linking the mail libraries would add to the memory of the embedded runs.
Figures mailbox(const Run& run) {
  constexpr int mails = 10'000;
  // In the first polls, Dovecot builds its index and the trigger looks at the folder.
  constexpr std::ptrdiff_t first_polls = 3;
  constexpr std::ptrdiff_t polls = 21;

  tools::Dovecot dovecot(SLUICE_SOURCE_DIR "/tools/support/dovecot");
  for (int number = 0; number < mails; ++number) {
    dovecot.deliver(fmt::format("Subject: Order {}\n\n{:x<2000}\n", number, ""), true, std::chrono::hours(1000));
  }
  const tools::Relay relay(dovecot.port("imaps"));
  const std::string folder = run.database + "-triggers";
  std::filesystem::create_directory(folder);
  std::ofstream(folder + "/mailbox.xml") << fmt::format(
      "<trigger><name>mailbox</name><class>mail</class><processid>receive</processid><period>200</period>"
      "<protocol>imaps</protocol><host>127.0.0.1</host><port>{}</port><cafile>{}</cafile>"
      "<user>orders</user><password>{}</password></trigger>",
      relay.port(), dovecot.certificate(), tools::Dovecot::password);
  tools::ChildProcess server({SLUICE_COMMAND, "serve", "--db", run.database, "--port", "0", "--deploy",
                              workload_file("receive.bpmn"), "--triggers", folder});
  server.await_line("Sluice is listening on ");
  const auto await_polls = [&](std::ptrdiff_t count) {
    await("the polls", [&] { return std::ssize(relay.sessions()) >= count; });
    return relay.sessions();
  };
  auto sessions = await_polls(first_polls + polls);

  dovecot.deliver("Subject: New\n\nHello\n");
  await_polls(std::ssize(relay.sessions()) + 2);
  server.stop();
  const auto starts = Engine({.database = run.database, .create = false}).history().instances().count();
  if (starts != 1) throw std::runtime_error(fmt::format("one new mail gave {} starts", starts));

  sessions.erase(sessions.begin(), sessions.begin() + first_polls);
  std::ranges::sort(sessions, {}, &tools::Relay::Session::took);
  const tools::Relay::Session& median = sessions[sessions.size() / 2];
  return {{figure::poll_time, median.took.count()}, {figure::poll_bytes, static_cast<double>(median.received)}};
}

}  // namespace sluice::benchmark
