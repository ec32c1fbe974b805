// Errors and escalations, which travel outwards until something catches them.
#pragma once

#include <sluice/error.hpp>
#include <string>

#include "engine/step.hpp"

namespace sluice::engine::faults {

struct Thrown {
  definitions::Fault::Kind kind = definitions::Fault::Kind::error;
  std::string code;
  std::string reference;
  std::string message;
  Variables payload;
};

Thrown thrown_by(const BpmnError& error);
/// An error in the form in which a token carries it to the job that raises it, and back.
Variables as_carried(const Thrown& thrown);
Thrown from_carried(const Variables& carried);
std::string describe(const Thrown& thrown);

bool is_caught(Step& step, Token& token, const Thrown& thrown);
bool would_interrupt(Step& step, Token& token, const Thrown& thrown);
/// An error that nothing catches is a StepFailed. An escalation that nothing catches does nothing.
void raise(Step& step, Token& token, const Thrown& thrown);

/// The error code that a mapException gives to an exception of this type; empty if none does.
std::string code_for_exception(Instance& instance, const Token& token, std::string_view type);

}  // namespace sluice::engine::faults
