// What sets a callback apart from other triggers: its URL, the variables that it may set, and bad news.
#pragma once

#include <string>

#include "engine/step.hpp"

namespace sluice::engine::callbacks {

/// Gives a token that is on its way to a wait the random part of its URL, which must be committed before a handler can
/// hand it out.
void prepare(Step& step, Token& token);
/// Empty if the token is on its way to no wait, or the engine has no public address.
std::string url(Step& step, Token& token);
/// As `url`, but says why there is none in a Conflict.
std::string required_url(Step& step, Token& token);
/// An outside system's error text may quote the URL, which whoever reads errors must not get.
std::string without_signature(Step& step, const Token& token, std::string text);

/// Why a callback may not bring these variables to this wait; empty if it may.
std::string objection(const definitions::Node& wait, const Variables& variables);
/// Throws InvalidArgument if the wait that the token is at, or each that it can reach next, would object.
void check_variables(const Token& token, const Variables& variables);

/// The token is at its wait, and holds a BPMN error or a failure.
void act_on_report(Step& step, Token& token);

}  // namespace sluice::engine::callbacks
