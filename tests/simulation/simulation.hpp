// One run: a random model is driven by callers, workers and operators while things go wrong, and must then drain.
#pragma once

#include <list>

#include "cluster.hpp"
#include "journal.hpp"
#include "model.hpp"
#include "strand.hpp"

namespace sluice::test::simulation {

enum class Mode {
  /// Up to three nodes, which crash and lose their leases.
  cluster,
  /// One node that keeps its instances in memory.
  steady,
  /// As `steady`, but it reads them from the database after every action, and often restarts.
  reloading,
};

class Simulation {
 public:
  /// The cluster must have no deployment, and is left so unless there are problems.
  Simulation(Cluster& cluster, std::uint64_t seed, Mode mode);
  Journal run() &&;

 private:
  /// Returns what to put in the trace.
  using Action = std::function<std::string(Engine&)>;
  struct Request {
    std::string what;
    Action action;
    Delivery* delivery = nullptr;
    /// What it names was listed a moment ago, so it must be found.
    bool is_fresh = false;
    /// It has an idempotency key or is a callback, so it may be sent again.
    bool is_repeatable = false;
    std::optional<std::string> answer;
    Time sent;
  };
  /// A request that is in the middle of a handler.
  struct Paused {
    Paused(Node& node, std::function<void()> work) : node(node), strand(std::move(work)) {}
    Node& node;
    Strand strand;
  };
  /// One call of a job's handler.
  struct Attempt {
    Id execution;
    Id job;
    int number = 0;
    bool is_exclusive = false;

    Id root() const { return job.substr(0, job.find('-')); }
    /// False if its job has been cancelled, put back or given to another.
    bool counts(Node& node) const { return node.running_attempt(execution) == std::pair(job, number); }
  };
  struct Ticket {
    Id execution;
    std::string url;
  };

  // driver.cpp
  void deploy();
  void act();
  /// Sends it to some node, which may pause in a handler or die on the way.
  void send(Request request, int pauses_one_in = 6);
  void carry_out(Node& node, Request request);
  void judge(const Request& request, const std::exception& error);
  void tidy_up();
  void go_on(Paused& paused);
  void crash(Node& node);
  /// One node may crash or lose its lease. Then any may renew its own, and put back the jobs that were lost.
  void disturb_nodes();
  void overlook_a_step();
  void pass_time();
  /// True, now and then, if this run has faults of this kind. It then counts as covered.
  bool strikes(const std::string& fault, int one_in);
  void note(const std::string& line);
  Node& any_node() { return *random_.among(nodes_); }
  Engine& reader() { return **nodes_.front(); }
  template <class Record>
  std::optional<Record> any(const Query<Record>& query) {
    const std::vector<Record> records = query.list();
    return records.empty() ? std::nullopt : std::optional(random_.among(records));
  }

  // callers.cpp
  std::string new_key();
  Variables payload(const Delivery& delivery);
  void start();
  void trigger(const Id& execution, bool is_fresh);
  void trigger_some_wait();
  void trigger_by_place(const Execution& execution);
  void call_back();
  void complete(const UserTask& task);
  void fire(const EventSubscription& subscription);
  void post_message();
  void broadcast();
  void set_variables(const Id& execution, Variables values);
  void repeat_a_request();

  // operators.cpp
  void operate();
  void requeue(const Job& job);
  void delete_and_resend(const Job& job);
  /// To a copy of its model, which must make no difference.
  void migrate(const ProcessInstance& instance);
  void change(const std::string& what, const Id& id, const std::function<void(Repairs, const Id&)>& repair);

  // workers.cpp
  void handle(Node& node, Task& task);
  void handle_job(Node& node, Task& task, const Element& element);
  void check_call(Node& node, const Attempt& attempt, const Element& element);
  void misbehave(Task& task, int one_in);
  void run_some_job();
  void run_due_jobs();
  void acquire();
  void report(const Job& job);

  // drain.cpp
  void stop_faults();
  /// Runs jobs until only timers are left, and returns those.
  std::vector<Job> settle();
  /// False if there was none.
  bool answer_waits();
  void drain();
  void clear();

  Cluster& cluster_;
  const std::uint64_t seed_;
  const Mode mode_;
  Random random_;
  const Model model_;
  Journal journal_;
  std::vector<Node*> nodes_;
  std::vector<Id> deployments_;
  bool has_faults_ = true;
  /// Each run leaves out some kinds of fault, so that the others get further.
  std::map<std::string, bool> enabled_;

  /// The activities whose handlers and listeners fail every time.
  std::set<std::string> down_;

  std::vector<Id> handed_out_;
  std::vector<Ticket> tickets_;
  std::vector<Request> repeatable_;
  std::vector<Job> locked_;
  std::map<Id, std::string> lock_holders_;

  /// Those that have paused.
  std::list<Attempt> attempts_;
  /// Handlers that have returned during this action. If their node dies in it, their outcome is in doubt.
  std::vector<Delivery*> just_returned_;
  int keys_ = 0;
  std::list<Paused> paused_;
};

}  // namespace sluice::test::simulation
