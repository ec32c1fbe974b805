#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "engine/state/key.hpp"
#include "persistence/database/database.hpp"

namespace sluice::runtime {

/// Makes and checks the last segment of callback URLs: "EXECUTION.NONCE.SIGNATURE".
class Tickets {
 public:
  /// See Options::callback_base.
  Tickets(persistence::Database& database, std::optional<std::string> base);

  struct Ticket {
    engine::Ref token;
    std::int64_t nonce = 0;
  };
  /// Empty if there is no base.
  std::string url(const Ticket& ticket);
  /// Nothing unless it is exactly what `url` gave.
  std::optional<Ticket> read(std::string_view text);

  /// A name for some text that no other database would give it.
  std::string local_name(const std::string& text) { return signature("name " + text); }

 private:
  std::string signature(const std::string& text);
  std::string text_of(const Ticket& ticket);

  persistence::Database& database_;
  std::optional<std::string> base_;
  std::mutex mutex_;
  std::string key_;
};

}  // namespace sluice::runtime
