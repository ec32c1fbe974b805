// What a program does with an engine, as a row of acts, each of which can tell afterwards whether it has happened.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <sluice/sluice.hpp>
#include <string>
#include <vector>

namespace sluice::test {

struct Act {
  enum class Kind : std::uint8_t {
    /// It happens wholly or not at all, and is safe to send again.
    repeatable,
    /// It happens wholly or not at all. After an unknown outcome, its caller looks before it calls again.
    single,
    /// It takes several commits, and is called until it is done.
    gradual,
  };

  const char* name;
  Kind kind;
  std::function<void()> call;
  /// Once true, it stays true.
  std::function<bool()> has_happened;
};

class Story {
 public:
  enum class Plot : std::uint8_t {
    /// In a new database, an order goes through every kind of wait, and another instance through the repairs.
    order,
    /// The database is the dump "1-more", which is upgraded.
    upgrade,
  };

  Story(Plot plot, std::string database, Log log = nullptr);
  /// Goes on with another story's database after a crash. It knows what the world outside the engine knew by then.
  Story(const Story& crashed, std::string database);
  Story(const Story&) = delete;
  Story& operator=(const Story&) = delete;

  /// The first one opens the engine.
  const std::vector<Act>& acts() const { return acts_; }
  /// Everything has happened exactly once, nothing is left to do, and the database is sound.
  void expect_the_end();

 private:
  void open();
  void add_calls_out();
  void add_events();
  void add_failures();
  void add_repairs();
  /// Lets time pass and runs the jobs.
  void add_jobs(const char* name, Duration pause, std::function<bool()> has_happened);

  Id instance(const char* business_key);
  Id execution_at(const char* activity);
  std::optional<Job> job_at(const char* activity);
  bool has_reached(const char* activity);
  bool has_passed(const char* activity);
  bool has_audited(const char* action);

  Plot plot_;
  std::string database_;
  Log log_;
  std::vector<Act> acts_;

  std::atomic<Time> now_ = parse_time("2030-01-01");
  std::atomic<bool> is_service_up_ = false;
  std::string ticket_;
  Id execution_;

  std::optional<Engine> engine_;
};

}  // namespace sluice::test
