#include "runtime/requests/tickets.hpp"

#include <fmt/core.h>

#include <charconv>

#include "persistence/settings.hpp"
#include "runtime/requests/crypto.hpp"

namespace sluice::runtime {

namespace settings = persistence::settings;

Tickets::Tickets(persistence::Database& database, std::optional<std::string> base)
    : database_(database), base_(std::move(base)) {
  if (base_ && !base_->empty() && !base_->ends_with('/')) *base_ += '/';
  if (base_) settings::set(database_, "callback base", *base_);
}

std::string Tickets::signature(const std::string& text) {
  {
    const std::lock_guard lock(mutex_);
    if (key_.empty()) key_ = settings::establish(database_, "callback key", crypto::random_bytes(32));
  }
  return crypto::sign(text, key_);
}

std::string Tickets::text_of(const Ticket& ticket) {
  const std::string text = fmt::format("{}.{:x}", ticket.token.id(), ticket.nonce);
  return text + '.' + signature(text);
}

std::string Tickets::url(const Ticket& ticket) {
  const std::string base = base_ ? *base_ : settings::get(database_, "callback base").value_or("");
  return base.empty() ? base : base + text_of(ticket);
}

std::optional<Tickets::Ticket> Tickets::read(std::string_view text) {
  const std::size_t dot = text.find('.');
  const auto token = engine::Ref::parse(text.substr(0, dot));
  if (!token || dot == std::string_view::npos) return std::nullopt;
  Ticket ticket{*token};
  std::from_chars(text.begin() + dot + 1, text.end(), ticket.nonce, 16);
  return crypto::are_equal(text_of(ticket), text) ? std::optional(ticket) : std::nullopt;
}

}  // namespace sluice::runtime
