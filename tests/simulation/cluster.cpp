// The only part of the simulation that looks behind the public API.
#include "cluster.hpp"

#include "model.hpp"
#include "runtime/core.hpp"
#include "runtime/jobs/recovery.hpp"

namespace sluice::test::simulation {

// An explicit instantiation may name private members, which spares the product any hook for this test.
runtime::Core& core_of(Engine& engine);
void beat_once(runtime::Lease& lease);
template <auto Core, auto Beat>
struct Insides {
  friend runtime::Core& core_of(Engine& engine) { return *(engine.*Core); }
  friend void beat_once(runtime::Lease& lease) { (lease.*Beat)(); }
};
template struct Insides<&Engine::core_, &runtime::Lease::beat>;

namespace {

using namespace std::chrono_literals;

template <class Part>
void renew(Part& part, auto&... arguments) {
  std::destroy_at(&part);
  std::construct_at(&part, arguments...);
}

}  // namespace

Node::Node(Cluster& cluster, int number) : number(number), cluster_(cluster) { open(); }
Node::~Node() = default;

void Node::open() {
  Options options{.database = cluster_.database,
                  .retry = {.attempts = number == 1 ? 2 : 3, .jitter = 0},
                  .executor = {.handler_timeout = 24h, .lease = 1h},
                  .callback_base = "https://example.invalid/",
                  .clock = [this] { return read_clock(); },
                  .log = [](const LogEntry&) {}};
  if (number == 1) options.step_budget = 3;
  engine_ = std::make_unique<Engine>(std::move(options));

  std::vector<std::string> names{"work", "sluice:http", "sluice:mail"};
  if (number != 2) names.emplace_back("rare");
  for (int own = 0; own < most_own_handlers; ++own) names.push_back("own" + std::to_string(own));
  for (const std::string& name : names)
    engine_->handlers().add(name, [this](Task& task) { cluster_.handler(*this, task); });
  engine_->handlers().add_topic("remote", "jobs");

  runtime::Lease& lease = core_of(*engine_).lease;
  lease.stop_heartbeat();
  lease.node();
}

Time Node::read_clock() {
  is_dead_ = is_dead_ || (readings_left_ && (*readings_left_)-- == 0);
  if (is_dead_) throw StorageError("the node has died");
  return cluster_.now;
}

void Node::restart() {
  earlier_steps_ = steps();
  readings_left_.reset();
  is_dead_ = false;
  engine_.reset();
  open();
}

std::int64_t Node::steps() { return earlier_steps_ + engine_->management().counters().steps; }

void Node::let_lease_run_out() {
  runtime::Core& core = core_of(*engine_);
  core.nodes.renew(core.lease.node(), -24h);
}

void Node::beat() { beat_once(core_of(*engine_).lease); }

void Node::recover_jobs() {
  runtime::Core& core = core_of(*engine_);
  runtime::recover_lost_jobs(core, core.lease.node());
}

void Node::empty_cache() { renew(core_of(*engine_).cache); }

void Node::overlook(const Id& root, const std::function<void()>& meanwhile) {
  runtime::Core& core = core_of(*engine_);
  auto stale = std::make_unique<engine::Instance>(engine::parse_key(root).value(), core.reader);
  stale->subtree(stale->root());
  meanwhile();
  empty_cache();
  const auto lock = core.database.locks().acquire(stale->root_key());
  core.cache.put(std::move(stale), lock.stamp());
}

void Node::drop_keys() {
  runtime::Core& core = core_of(*engine_);
  renew(core.keys, core.database);
}

std::pair<Id, int> Node::running_attempt(const Id& execution) {
  const engine::Ref ref = engine::Ref::parse(execution).value();
  const auto token = core_of(*engine_).reader.token(ref);
  if (!token || !token->job || token->job->state != JobState::running) return {};
  return {engine::Ref{ref.root, token->job->key}.id(), token->job->claims};
}

std::int64_t Node::count(const std::string& rows) {
  std::int64_t found = 0;
  core_of(*engine_).database.read(
      [&](persistence::Connection& connection) { found = connection.integer("SELECT count(*) FROM " + rows).value(); });
  return found;
}

Cluster::Cluster(std::string location) : database(std::move(location)) {
  // The first message to be correlated by a variable has it indexed, and must not set one run apart from the others.
  Messages& messages = nodes[0]->messages();
  messages.discard(
      messages.send({.name = "paid", .to = {.correlation = {{"order", ""}}}, .time_to_live = 1s}).message_id);
}

}  // namespace sluice::test::simulation
