#include "engine/callbacks.hpp"

#include <sluice/callbacks.hpp>

#include "engine/triggers.hpp"
#include "persistence/codec/archive.hpp"
#include "runtime/requests/crypto.hpp"
#include "runtime/services/common.hpp"

namespace sluice {
namespace {

using engine::HeldTrigger;
using engine::Token;
using runtime::UnitOfWork;

HeldTrigger trigger_of(const Callback& callback) {
  using Origin = HeldTrigger::Origin;
  if (callback.kind == Callback::Kind::answer) return {.variables = callback.variables, .origin = Origin::callback};
  const bool is_error = callback.kind == Callback::Kind::error;
  if (!is_error && !callback.variables.empty()) throw InvalidArgument("a failure cannot set variables");
  return {.variables = callback.variables,
          .origin = is_error ? Origin::error_callback : Origin::failure_callback,
          .error_code = runtime::checked("an error code", callback.error_code),
          .error_message = printable(callback.error_message, 2000)};
}

std::string digest_of(const Callback& callback) {
  persistence::codec::Writer writer;
  writer(callback.kind, callback.variables, callback.error_code, callback.error_message);
  return runtime::crypto::digest(writer.bytes);
}

}  // namespace

std::string Callbacks::url(const Id& execution_id) {
  const auto ref = runtime::an_execution.parse(execution_id);
  UnitOfWork unit(core_, ref.root);
  Token& token = runtime::an_execution.token(unit.instance(), ref.key, execution_id);
  if (token.is_instance() || token.has_active_children()) {
    throw Conflict(fmt::format("{} has no callback URL of its own; ask for that of the execution that waits in it: {}",
                               execution_id, engine::triggers::describe_waits(unit.instance(), token)));
  }
  std::string url = engine::callbacks::required_url(unit.step(), token);
  runtime::finish(core_, unit);
  return url;
}

bool Callbacks::is_genuine(const std::string& ticket) { return core_.tickets.read(ticket).has_value(); }

bool Callbacks::deliver(const std::string& ticket, const Callback& callback) {
  const auto read = core_.tickets.read(ticket);
  if (!read) throw NotFound("this is not a callback URL of this server; check that it is whole");
  const engine::Ref ref = read->token;
  const std::int64_t nonce = read->nonce;
  const std::string digest = digest_of(callback);
  bool is_first = true;
  runtime::accept(core_, ref.root, callback.trace, [&](UnitOfWork& unit, bool goes_on) {
    Token* token = unit.instance().find(ref.key);
    if (token == nullptr || token->nonce != nonce || engine::triggers::has_had_one(*token) ||
        !engine::triggers::can_take_one(*token)) {
      const auto first = core_.receipts.callback(ref.root, nonce);
      is_first = false;
      if (first == digest) return;
      if (first) throw Conflict("this wait has had a different callback already");
      if (token == nullptr || token->nonce != nonce || !token->node->leads_to_trigger) {
        throw Gone("this wait is over: it timed out, was cancelled or was triggered in another way");
      }
      throw Conflict(engine::triggers::has_had_one(*token) ? "this wait has been triggered in another way"
                                                           : "the process is not at this URL's wait");
    }
    engine::callbacks::check_variables(*token, callback.variables);
    unit.also([&](persistence::Connection& connection) {
      persistence::Receipts::keep_callback(connection, ref.root, nonce, digest);
    });
    runtime::take_lingering_outcome(core_, unit.step(), *token);
    engine::triggers::trigger(unit.step(), *token, trigger_of(callback), !goes_on || unit.step().is_suspended(*token));
  });
  return is_first;
}

}  // namespace sluice
