#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <sluice/query.hpp>
#include <sluice/repository.hpp>
#include <sluice/secrets.hpp>
#include <sluice/submitter.hpp>
#include <string>
#include <utility>
#include <vector>

namespace sluice {

struct TriggerKind;
struct WebhookReply;
struct WebhookRequest;

/// A trigger that needs no nested elements, in place of its XML.
struct TriggerDefinition {
  std::string name;
  std::string kind;
  std::string process_key;
  /// Elements and their text, such as {"crontabentry", "0 9 * * *"}.
  std::vector<std::pair<std::string, std::string>> settings;
};

struct FireOptions {
  Variables variables;
  std::string business_key;
  /// A second firing with this key is a repeat.
  std::string idempotency_key;
  /// How long to wait for the result.
  std::optional<Duration> wait;
  std::stop_token stop;
  Trace trace;
};

struct SimulateOptions {
  /// From 1 to 1,000.
  int limit = 10;
  /// How long the source may take, or a kind that waits for events may wait.
  Duration timeout = std::chrono::seconds(10);
  std::stop_token stop;
};

/// What an event would do.
struct SimulatedRecord {
  std::string label;
  /// One of these two, unless it would be set aside.
  std::string process_key;
  std::string message;
  std::string business_key;
  Variables variables;
  /// Why it would be set aside.
  std::string error;
};

enum class StopMode : std::uint8_t {
  /// The instances that it has started go on to their end.
  graceful,
  /// They are cancelled.
  immediate,
};

/// Starts processes, or sends messages, when something happens outside. See docs/start-triggers.md.
///
/// An engine runs the triggers that it was given and those of all deployments. Their state is in the database, so any
/// engine can list and control all of them. A name that none has is a NotFound.
class StartTriggers {
 public:
  explicit StartTriggers(runtime::Core& core) : core_(core) {}

  /// The same service, with this name in the audit trail of what operators do.
  [[nodiscard]] StartTriggers as(std::string user) const;

  // Setting up.

  /// An id that is taken is a Conflict. Every engine has `manual`, `time`, `file` and `webhook`.
  void add_kind(TriggerKind kind);
  /// Before `start`.
  void set_secrets(Secrets secrets);

  /// Adds a trigger to this engine, or replaces the one of its name, and returns the warnings. Relative paths in it
  /// start from the working directory. Throws InvalidModel, and then an earlier one stays.
  std::vector<Problem> install(const Resource& file);
  std::vector<Problem> install(const TriggerDefinition& definition);
  /// Of one that `install` added, or one that is offline and comes from no deployment.
  void remove(const std::string& name);
  /// Keeps this engine's triggers in step with the *.xml and *.trigger files in a folder, while they run.
  void watch(const std::filesystem::path& folder);

  /// Runs the triggers, on threads of their own. Start the executor too. It does nothing if they run.
  void start();
  /// Ends those threads, and lets other nodes take over. They can be started again.
  void shut_down();

  // Operating.

  /// By name.
  std::vector<StartTrigger> list();
  StartTrigger get(const std::string& name);

  /// It takes no event from the moment this returns until it is resumed, on any node and through restarts. A schedule
  /// treats the pause as downtime.
  void pause(const std::string& name);
  /// As `pause`, but a schedule makes up for nothing afterwards. Returns how many instances it cancelled.
  std::size_t stop(const std::string& name, StopMode mode = StopMode::graceful);
  /// After a pause or a stop. It also gives a trigger that has finished or is failing a new start.
  void resume(const std::string& name);

  /// Submits one event, even if the trigger is paused, stopped or full. A polling trigger that is given no variables is
  /// asked to poll now instead, and then nothing is returned; that is a Conflict unless it runs somewhere.
  std::optional<StartRequest> fire(const std::string& name, const FireOptions& options = {});
  /// The next new events, read from the real source by this engine. Nothing is started, consumed or stored. What goes
  /// wrong with the source is a StepFailed.
  std::vector<SimulatedRecord> simulate(const std::string& name, const SimulateOptions& options = {});
  /// For a program that brings a trigger its events itself. It must not outlive the engine.
  std::shared_ptr<Submitter> submitter(const std::string& name);

  /// Answers a delivery to a webhook. See <sluice/webhook.hpp>.
  WebhookReply receive(const WebhookRequest& request);

  // Events. One is listed for 30 days, or for as long as it is set aside.

  /// Filters: `id`, `trigger`, `setAside`, `label`, `errorContains`, `before` and `after`. Sorted by `time`.
  Query<StartRequest> requests();
  /// With its result or variables.
  StartRequest request(const Id& request_id);
  /// Offers an event that was set aside again, to the trigger as it is now. The answer says if it is still set aside.
  /// One that could not be read becomes `read_again`.
  StartRequest retry(const Id& request_id);
  /// Drops an event that was set aside. It stays known, so its source cannot bring it back.
  void discard(const Id& request_id);

 private:
  void audit(const std::string& action, const std::string& target, const std::string& detail = {});

  runtime::Core& core_;
  std::string user_;
};

}  // namespace sluice
