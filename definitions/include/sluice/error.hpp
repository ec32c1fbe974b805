// Everything that Sluice throws. Unless an error's comment says otherwise, the call that threw it changed nothing.
#pragma once

#include <sluice/time.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace sluice {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Refused requests.

/// The request is malformed, or past a stated limit.
struct InvalidArgument : Error {
  using Error::Error;
};

struct NotFound : Error {
  using Error::Error;
};

/// The request does not fit the present state, or matches more than one thing.
struct Conflict : Error {
  using Error::Error;
};

/// The wait that a callback is meant for has ended without it.
struct Gone : NotFound {
  using NotFound::NotFound;
};

/// An idempotency key came with another request than the first time.
struct KeyReused : Conflict {
  using Conflict::Conflict;
};

/// An external job is not locked by the worker that reports on it.
struct NotLockOwner : Conflict {
  using Conflict::Conflict;
};

/// The step needs a synchronous handler that this engine has not been given.
struct MissingHandler : Conflict {
  MissingHandler(const std::string& message, std::string name) : Conflict(message), handler(std::move(name)) {}
  std::string handler;
};

/// A synchronous handler called the engine to change its own instance.
struct ReentrantCall : Error {
  using Error::Error;
};

/// Something that is wrong, or probably wrong, with a model.
struct Problem {
  enum class Severity { error, warning };
  Severity severity = Severity::error;
  std::string file;
  int line = 1;
  std::string element_id;
  std::string message;

  /// "FILE:LINE: error: 'ID': message"
  std::string to_string() const;
};

struct InvalidModel : InvalidArgument {
  explicit InvalidModel(std::vector<Problem> found);
  std::vector<Problem> problems;
};

// Incidents. A caller's step is undone; a job's counts as a failed attempt.

/// The model could not go on: an expression failed, or no flow could be taken.
struct StepFailed : Error {
  using Error::Error;
};

/// A handler threw or timed out.
struct HandlerFailed : StepFailed {
  using StepFailed::StepFailed;
};

/// Thrown by a handler to make its job a dead letter at once, with no further attempt.
struct PermanentFailure : HandlerFailed {
  using HandlerFailed::HandlerFailed;
};

/// Thrown by a handler whose service has said when to come back. The attempt counts, and the next one is not before
/// `delay`, or a day, has passed.
struct RetryLater : HandlerFailed {
  RetryLater(const std::string& message, Duration after) : HandlerFailed(message), delay(after) {}
  Duration delay;
};

/// Thrown by a handler to raise a BPMN error, which an error boundary event or event sub-process catches. What the
/// handler has set is kept. If nothing catches it, the handler has failed.
struct BpmnError : HandlerFailed {
  explicit BpmnError(std::string error_code, const std::string& message = {})
      : HandlerFailed(message), code(std::move(error_code)) {}
  std::string code;
};

// The database.

struct StorageError : Error {
  using Error::Error;
};

/// A lock was not free in time. The same call may succeed later.
struct Busy : StorageError {
  using StorageError::StorageError;
};

/// The commit reported a failure, and may have been stored all the same.
struct OutcomeUnknown : StorageError {
  using StorageError::StorageError;
};

}  // namespace sluice
