#include "runtime/jobs/mail.hpp"

#include <fmt/core.h>

#include "runtime/jobs/own_threads.hpp"
#include "runtime/requests/postman.hpp"

namespace sluice::runtime {
namespace {

using persistence::Connection;
using persistence::Letter;
using persistence::Mailbox;

/// Returns when to try again if the errand fails, so that one bad or busy instance holds up no other mail.
std::optional<Time> run(Core& core, const std::function<void(Postman&)>& errand) {
  try {
    Postman postman(core, true);
    errand(postman);
    postman.serve();
    return std::nullopt;
  } catch (const Busy&) {
    return core.now() + core.options.executor.poll_interval;
  } catch (const Error& error) {
    core.log(LogLevel::warning, fmt::format("cannot deliver a waiting message yet: {}", error.what()));
    return core.now() + Postman::patience;
  }
}

persistence::Work attend_to(Core& core, const Letter& letter) {
  const Time forgotten = letter.expires + core.options.expired_message_retention;
  if (forgotten <= core.now()) return [=](Connection& connection) { Mailbox::remove(connection, letter.key); };
  const bool is_expired = letter.expires <= core.now();
  Time due = is_expired ? forgotten : letter.expires;
  if (!is_expired) {
    const auto retry = run(core, [&](Postman& postman) {
      if (postman.attempt(letter).needs_another_look) due = std::min(due, core.now() + Postman::patience);
    });
    due = std::min(due, retry.value_or(due));
  }
  return [=](Connection& connection) { Mailbox::put_off(connection, letter, due, is_expired); };
}

}  // namespace

void attend_to_mail(Core& core) {
  constexpr std::size_t batch = 256;
  const auto only_one_node = core.database.locks().try_acquire(persistence::Locks::number_of("chore", "mail"));
  if (!only_one_node) return;
  const auto is_stopping = [&] { return employer == &core.workers && !core.dispatcher.is_open(); };
  std::vector<persistence::Work> writes;
  for (const Mailbox::Subscriber& subscriber : core.mailbox.due_subscribers(core.now(), batch)) {
    if (is_stopping()) break;
    if (const auto retry = run(core, [&](Postman& postman) { postman.serve({subscriber.token}); })) {
      writes.emplace_back(
          [=](Connection& connection) { Mailbox::put_off(connection, subscriber.subscription, retry); });
    }
  }
  for (const Letter& letter : core.mailbox.due_letters(core.now(), batch)) {
    if (is_stopping()) break;
    writes.push_back(attend_to(core, letter));
  }
  if (writes.empty()) return;
  core.database.write([&](Connection& connection) {
    for (const persistence::Work& write : writes) write(connection);
  });
}

}  // namespace sluice::runtime
