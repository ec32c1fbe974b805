#pragma once

#include <array>

namespace sluice::test::simulation {

/// What each batch of seeds must reach. An element counts once a visit to it has completed, not when it is generated.
// clang-format off
inline constexpr auto required_coverage = std::to_array<const char*>({
    // Activities, as in docs/models.md.
    "task", "manualTask", "serviceTask", "sendTask", "businessRuleTask", "scriptTask", "receiveTask", "userTask",
    "subProcess", "transaction", "callActivity", "class", "delegate expression", "computed handler", "expression",
    "field", "triggerable", "local result", "transient result", "mapException", "HTTP task", "mail task",
    "external worker", "worker parameters", "handler bound to a topic", "script in another language",
    "task with no code", "task of another type", "receive task with a message", "callbackVariables", "assignee",
    "candidates", "task listener", "local data object", "completeAsync", "inheritVariables", "inheritBusinessKey",
    "in and out", "processResult", "compensation handler",
    // Events.
    "none startEvent", "timer startEvent", "message startEvent", "signal startEvent",
    "timer event sub-process", "message event sub-process", "signal event sub-process", "error event sub-process",
    "escalation event sub-process", "conditional event sub-process",
    "interrupting event sub-process", "non-interrupting event sub-process",
    "timer boundaryEvent", "message boundaryEvent", "signal boundaryEvent", "error boundaryEvent",
    "escalation boundaryEvent", "conditional boundaryEvent", "cancel boundaryEvent",
    "interrupting boundary event", "non-interrupting boundary event",
    "timer intermediateCatchEvent", "message intermediateCatchEvent", "signal intermediateCatchEvent",
    "conditional intermediateCatchEvent", "link intermediateCatchEvent",
    "message intermediateThrowEvent", "signal intermediateThrowEvent", "escalation intermediateThrowEvent",
    "link intermediateThrowEvent", "compensate intermediateThrowEvent",
    "none endEvent", "message endEvent", "signal endEvent", "error endEvent", "escalation endEvent",
    "compensate endEvent", "cancel endEvent", "terminate endEvent",
    // Gateways and loops.
    "exclusiveGateway", "parallelGateway", "inclusiveGateway", "eventBasedGateway", "complexGateway",
    "split without a gateway", "cycle", "standard loop", "parallel loop", "sequential loop", "maxConcurrency",
    "cardinality", "collection", "wide loop", "completion condition", "aggregation", "job before each instance",
    "job after each instance",
    // On any flow node.
    "async", "asyncLeave", "not exclusive", "retry cycle", "execution listener", "flow listener", "inputOutput",
    "skipExpression",
    // Callers and operators.
    "trigger in time", "early trigger", "late or repeated trigger", "trigger by place", "stray trigger", "callback",
    "repeated callback", "error callback", "failure callback", "task completed twice", "request sent again",
    "message delivered", "message waits", "message starts an instance", "broadcast", "suspension", "cancellation",
    "history: dead letter", "history: requeued", "history: job deleted", "history: resent", "history: migrated",
    // Handlers and external workers.
    "handler fails", "handler fails for good", "handler asks for a delay", "handler raises a BPMN error",
    "handler is stopped", "handler stays down",
    "worker fails", "worker raises a BPMN error", "worker gives its job back",
    "worker reports twice", "worker has lost its lock",
    // Nodes.
    "crash within a call", "crash between calls", "crash during a handler", "crash after a handler", "lease runs out",
    "outcome of a lost claim", "outcome after a later attempt began", "node without the handler",
    "step from an outdated copy",
});
// clang-format on

}  // namespace sluice::test::simulation
