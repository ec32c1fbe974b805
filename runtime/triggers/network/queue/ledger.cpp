#include "runtime/triggers/network/queue/ledger.hpp"

#include <fmt/format.h>

#include "definitions/values/text.hpp"

namespace sluice::runtime::triggers::queue {
namespace {

constexpr std::string_view heading = "unacknowledged ";
/// Well past the three of the longest heartbeats that a broker may need to notice a dead connection.
constexpr std::chrono::minutes longest_wait_for_redelivery{10};

}  // namespace

Ledger::Ledger(TriggerContext& context) : context_(context) {
  const std::string stored = context.checkpoint().value_or("");
  if (!stored.starts_with(heading)) return;
  for (const std::string_view entry : definitions::text::split(std::string_view(stored).substr(heading.size()), ' ')) {
    if (!entry.empty()) inherited_.emplace(entry);
  }
}

bool Ledger::enter(Event& event) {
  entered_.push_back(event.fingerprint);
  if (const auto found = inherited_.find(event.fingerprint); event.is_redelivered && found != inherited_.end()) {
    inherited_.erase(found);
    return false;
  }
  event.record.checkpoint = checkpoint();
  return true;
}

void Ledger::settle() {
  entered_.clear();
  context_.save_checkpoint(checkpoint());
}

void Ledger::note_no_redelivery() {
  if (inherited_.empty() || std::chrono::steady_clock::now() < began_ + longest_wait_for_redelivery) return;
  inherited_.clear();
  context_.save_checkpoint(checkpoint());
}

std::string Ledger::checkpoint() const {
  return fmt::format("{}{} {}", heading, fmt::join(inherited_, " "), fmt::join(entered_, " "));
}

}  // namespace sluice::runtime::triggers::queue
