// Chooses what happens next, on which node, and what goes wrong with the nodes.
#include <fmt/core.h>

#include <algorithm>
#include <typeinfo>

#include "checks.hpp"
#include "simulation.hpp"

namespace sluice::test::simulation {

using namespace std::chrono_literals;
using Fate = Delivery::Fate;

Simulation::Simulation(Cluster& cluster, std::uint64_t seed, Mode mode)
    : cluster_(cluster), seed_(seed), mode_(mode), random_(seed), model_(make_model(random_)) {
  const int first = random_.one_in(4) ? 1 : 0;
  const int count = mode == Mode::cluster ? random_.of({1, 2, 2, 3}) : 1;
  for (const int number : {first, 1 - first, 2}) {
    if (std::ssize(nodes_) < count) nodes_.push_back(&cluster.nodes.at(number));
  }
  journal_.model = model_.xml;
  journal_.began = cluster.now = std::chrono::floor<std::chrono::days>(cluster.now) + 24h;
  cluster.handler = [this](Node& node, Task& task) { handle(node, task); };
}

Journal Simulation::run() && {
  for (Node* node : nodes_) {
    node->beat();
    node->drop_keys();
  }
  for (Node& node : cluster_.nodes) journal_.steps -= node.steps();
  try {
    deploy();
    for (int left = 20 + random_.below(90); left > 0 && journal_.problems.empty(); --left) act();
    check_database(*nodes_.front(), journal_);
    stop_faults();
    if (journal_.problems.empty()) drain();
    if (journal_.problems.empty()) {
      check_nothing_is_left(*nodes_.front(), journal_);
      check_database(*nodes_.front(), journal_);
      check_history(reader(), model_, journal_);
    }
    if (journal_.problems.empty()) clear();
  } catch (const std::exception& error) {
    journal_.problems.push_back(fmt::format("unexpected {}: {}", typeid(error).name(), error.what()));
  }
  has_faults_ = false;
  paused_.clear();
  for (Node& node : cluster_.nodes) journal_.steps += node.steps();
  return std::move(journal_);
}

void Simulation::deploy() {
  deployments_.push_back(any_node()->repository().deploy({{"random.bpmn", model_.xml}}).deployment.id);
}

void Simulation::act() {
  if (nodes_.front()->count("instance WHERE end_time IS NULL") == 0 && !random_.one_in(4)) return start();
  const int roll = random_.below(100);
  if (roll < 24) return run_some_job();
  if (roll < 34) return paused_.empty() ? run_some_job() : go_on(random_.among(paused_));
  if (roll < 46) return trigger_some_wait();
  if (roll < 52) return call_back();
  if (roll < 57) {
    if (const auto task = any(reader().tasks().query())) complete(*task);
  } else if (roll < 61) {
    if (const auto listening = any(reader().runtime().event_subscriptions())) fire(*listening);
  } else if (roll < 64) {
    post_message();
  } else if (roll < 66) {
    broadcast();
  } else if (roll < 73) {
    locked_.empty() || random_.one_in(3) ? acquire() : report(Job(random_.among(locked_)));
  } else if (roll < 79) {
    pass_time();
  } else if (roll < 82) {
    run_due_jobs();
  } else if (roll < 85) {
    repeat_a_request();
  } else if (roll < 91) {
    operate();
  } else if (roll < 93) {
    start();
  } else if (roll < 94) {
    overlook_a_step();
  } else if (mode_ == Mode::cluster) {
    disturb_nodes();
  }
}

bool Simulation::strikes(const std::string& fault, int one_in) {
  if (!has_faults_) return false;
  const auto [kind, is_new] = enabled_.try_emplace(fault);
  if (is_new) kind->second = !random_.one_in(3);
  if (!kind->second || !random_.one_in(one_in)) return false;
  journal_.covered.insert(fault);
  note("fault: " + fault);
  return true;
}

void Simulation::note(const std::string& line) { journal_.trace.push_back(journal_.name(cluster_.now) + ' ' + line); }

void Simulation::send(Request request, int pauses_one_in) {
  Node& node = any_node();
  // Things that happen in the same millisecond are a case of their own.
  if (random_.one_in(2)) cluster_.now += 1ms;
  if (mode_ == Mode::cluster && strikes("crash within a call", 50)) node.die_after(random_.below(5));
  if (has_faults_ && random_.one_in(pauses_one_in)) {
    paused_.emplace_back(node, [this, &node, request] { carry_out(node, request); });
  } else {
    carry_out(node, std::move(request));
  }
  tidy_up();
}

void Simulation::carry_out(Node& node, Request request) {
  ++journal_.actions;
  note(fmt::format("node {}: {}", node.number, request.what));
  Fate fate = Fate::acknowledged;
  try {
    const std::string answer = request.action(*node);
    note(fmt::format("  {} gives {}", request.what, answer));
    journal_.require(request.answer.value_or(answer) == answer, request.what + " got another answer than before");
    request.answer = answer;
  } catch (const std::exception& error) {
    fate = node.is_dead() ? Fate::unknown : Fate::refused;
    note(fmt::format("  {} throws {}", request.what, typeid(error).name()));
    if (!node.is_dead()) judge(request, error);
  }
  // A repeat that is refused says nothing about a first try that was in doubt.
  const bool is_repeat = request.sent != Time();
  if (request.delivery != nullptr && (!is_repeat || fate == Fate::acknowledged)) request.delivery->fate = fate;
  if (!request.is_repeatable || is_repeat || fate == Fate::refused) return;
  // Work that follows the commit may have changed what the dead node would have answered.
  if (node.is_dead()) request.answer.reset();
  request.sent = cluster_.now;
  request.is_fresh = false;
  repeatable_.push_back(std::move(request));
}

void Simulation::judge(const Request& request, const std::exception& error) {
  const std::string_view message = error.what();
  const bool is_in_order = message.contains(injected) || message.contains("may not set") ||
                           (dynamic_cast<const Conflict*>(&error) != nullptr && typeid(error) != typeid(KeyReused)) ||
                           (dynamic_cast<const NotFound*>(&error) != nullptr && !request.is_fresh);
  if (typeid(error) == typeid(MissingHandler)) journal_.covered.insert("node without the handler");
  journal_.require(is_in_order && !request.answer, fmt::format("{} was refused: {}", request.what, message));
}

void Simulation::go_on(Paused& paused) {
  if (mode_ == Mode::cluster && strikes("crash after a handler", 20)) paused.node.die_after(random_.below(3));
  paused.strand.resume();
  tidy_up();
}

void Simulation::tidy_up() {
  for (Node* node : nodes_) {
    node->die_after(std::nullopt);
    if (!node->is_dead()) continue;
    for (Delivery* outcome : just_returned_) {
      if (outcome->fate == Fate::acknowledged) outcome->fate = Fate::unknown;
    }
    crash(*node);
  }
  just_returned_.clear();
  paused_.remove_if([](const Paused& each) { return each.strand.has_ended(); });
  if (mode_ != Mode::reloading) return;
  // This must draw no random number, or the two runs would part.
  if (paused_.empty() && (seed_ + journal_.actions) % 24 == 0) nodes_.front()->restart();
  nodes_.front()->empty_cache();
}

void Simulation::crash(Node& node) {
  note(fmt::format("node {} dies", node.number));
  node.die();
  journal_.has_lost_claims = true;
  paused_.remove_if([&](const Paused& each) { return &each.node == &node; });
  node.restart();
}

void Simulation::disturb_nodes() {
  Node& node = paused_.empty() ? any_node() : random_.among(paused_).node;
  if (strikes("crash between calls", paused_.empty() ? 30 : 6)) {
    crash(node);
  } else if (!paused_.empty() && strikes("lease runs out", 1)) {
    node.let_lease_run_out();
    journal_.has_lost_claims = true;
  }
  for (Node* each : nodes_) {
    if (random_.one_in(3)) {
      note(fmt::format("node {} renews its lease", each->number));
      each->beat();
    }
    if (!random_.one_in(4)) {
      note(fmt::format("node {} recovers lost jobs", each->number));
      each->recover_jobs();
    }
  }
  tidy_up();
}

void Simulation::overlook_a_step() {
  const auto instance =
      any(reader().runtime().instances().where("excludeSubprocesses", true).where("suspended", false));
  if (!instance || !strikes("step from an outdated copy", 1)) return;
  Node& node = any_node();
  const auto set = [&](Delivery& delivery) {
    node->runtime().set_variables(instance->id, delivery.variables());
    delivery.fate = Fate::acknowledged;
  };
  node.overlook(instance->id, [&] { set(journal_.add(Delivery::Kind::other)); });
  Delivery& late = journal_.add(Delivery::Kind::other);
  try {
    set(late);
    journal_.problems.emplace_back("a step from an outdated copy was committed");
  } catch (const Busy&) {
    late.fate = Fate::refused;
  }
  tidy_up();
}

void Simulation::pass_time() { cluster_.now += random_.of<Duration>({1s, 10s, 1min, 10min, 30min, 1h, 3h}); }

}  // namespace sluice::test::simulation
