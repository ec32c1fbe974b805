// Requeuing and deleting jobs, one by one and in bulk.
#include "persistence/dead_letters.hpp"

#include <algorithm>
#include <array>
#include <sluice/repairs.hpp>
#include <span>
#include <thread>

#include "engine/jobs.hpp"
#include "engine/variables.hpp"
#include "runtime/services/audit.hpp"
#include "runtime/services/jobs.hpp"

namespace sluice {
namespace {

using engine::Step;
using engine::Token;
using persistence::DeadLetter;
using runtime::Core;
using runtime::UnitOfWork;
using Clock = std::chrono::steady_clock;

/// What a change to a job has done to its instance.
enum class Aftermath : std::uint8_t { none, stuck, cancelled };
enum class Action : std::uint8_t { retry, deletion };
using Change = std::function<Aftermath(Step&, Token&)>;

/// To run a job costs several times as much as to requeue it, so a large retry would be starved by what it frees. Its
/// jobs are therefore due when it should be over. As due times, that holds on every node and delays no other job.
class HeadStart {
 public:
  static constexpr std::int64_t fewest_jobs = 10'000;

  HeadStart(Time began, std::int64_t matched) : began_(began), matched_(matched) {}

  /// By the usual pace, or by this call's own once that is known and slower. That varies, so it gets a quarter more.
  Time end(Time now, std::int64_t handled) const {
    const Duration usual(matched_ / usual_jobs_per_millisecond);
    const Duration own = handled < sample ? Duration() : (now - began_) * matched_ / handled * 5 / 4;
    return began_ + std::min(std::max(usual, own), longest);
  }

 private:
  static constexpr std::int64_t usual_jobs_per_millisecond = 20;
  static constexpr std::int64_t sample = 1000;
  static constexpr Duration longest = std::chrono::seconds(30);

  Time began_;
  std::int64_t matched_;
};

Aftermath requeue(Step& step, Token& token, const Variables& variables, std::optional<Time> due) {
  if (!variables.empty() && step.instance.root().role != engine::Role::standing) {
    const std::size_t changed_before = step.instance.changed_scopes.size();
    engine::variables::set_all(step.instance, token, variables);
    step.record_repair(engine::Event::Kind::variables_set, token, engine::variables::names_of(variables));
    engine::jobs::leave_conditions_to(step, token, changed_before);
  }
  engine::jobs::requeue(step, token);
  if (due && *due > step.now) engine::jobs::reschedule(step, token, *due);
  return Aftermath::none;
}

Aftermath remove(Step& step, Token& token, bool cancels) {
  if (!engine::jobs::remove(step, token)) return Aftermath::none;
  if (!cancels) return Aftermath::stuck;
  step.is_quiet = true;
  step.cancel(step.instance.root(), fmt::format("its job at '{}' was deleted", token.node->id));
  return Aftermath::cancelled;
}

std::string describe(const Criteria& criteria, const BulkOptions& options) {
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : "; ") + part; };
  for (const auto& [name, value] : criteria.filters) {
    if (name != "state") add(fmt::format("{}={}", name, printable(value.to_string(), 300)));
  }
  if (!options.variables.empty()) add("sets " + engine::variables::names_of(options.variables));
  if (options.cancel_instances) add("cancels what would be stuck");
  return text;
}

void check(const BulkOptions& options) {
  if (options.rate_per_second < 0) throw InvalidArgument("a rate must not be negative");
  if (options.limit.value_or(1) < 1) throw InvalidArgument("a limit must be at least 1");
  for (const auto& [name, value] : options.variables) engine::variables::check_name(name);
}

/// One call on many dead letters. They are chosen once, so one that dies again meanwhile is not taken twice.
class BulkRun {
 public:
  BulkRun(Core& core, const std::string& user, Action action, const Criteria& criteria, const BulkOptions& options)
      : core_(core),
        user_(user),
        action_(action),
        criteria_(criteria),
        options_(options),
        audit_(runtime::audit_entry(core, user, action == Action::retry ? "retry" : "delete", {},
                                    describe(criteria, options)),
               "job", "dead letters") {
    check(options);
  }

  BulkResult run(const Change& change) {
    const auto began = Clock::now();
    result_.as_of = options_.as_of.value_or(core_.now());
    Criteria criteria = criteria_;
    if (options_.as_of) criteria.filters.emplace_back("dueBefore", *options_.as_of + Duration(1));
    const engine::Ref after = options_.after.empty() ? engine::Ref() : runtime::cursor_of(options_.after);
    const auto page = find_dead_letters(core_.database, std::move(criteria), after, options_.limit);
    result_.matched = page.total;
    if (options_.dry_run) {
      for (const DeadLetter& letter : page.records) result_.ids.push_back(id_of(letter));
      if (action_ == Action::deletion) foresee(page.records, change);
      return std::move(result_);
    }
    const bool has_head_start =
        action_ == Action::retry && options_.rate_per_second == 0 && std::ssize(page.records) >= HeadStart::fewest_jobs;
    const HeadStart head_start(core_.now(), page.total);
    for (std::span left(page.records); !left.empty();) {
      if (has_head_start) due_ = head_start.end(core_.now(), result_.done + result_.skipped);
      result_.due = std::max(result_.due, due_);
      const auto part = next_part(left);
      left = left.subspan(part.size());
      change_part({part.begin(), part.end()}, change);
      const std::int64_t handled = result_.done + result_.skipped;
      result_.next = handled < result_.matched ? id_of(part.back()) : "";
      if (options_.on_progress) options_.on_progress(result_);
      if (!result_.next.empty()) keep_pace(part.size());
      if (options_.time_limit && Clock::now() - began >= *options_.time_limit) break;
    }
    return std::move(result_);
  }

  /// Of the jobs that a retry is requeuing just now.
  std::optional<Time> due() const { return due_; }

 private:
  static Id id_of(const DeadLetter& letter) { return engine::Ref{letter.root, letter.job}.id(); }

  static Token* holder_of(Step& step, const DeadLetter& letter) {
    Token* token = step.instance.find_with_job(letter.token, letter.job);
    return token != nullptr && token->job->state == JobState::dead ? token : nullptr;
  }

  void count(Aftermath aftermath) {
    result_.stuck += aftermath == Aftermath::stuck ? 1 : 0;
    result_.cancelled += aftermath == Aftermath::cancelled ? 1 : 0;
  }

  /// Counts the aftermath, in steps that are never committed.
  void foresee(std::span<const DeadLetter> letters, const Change& change) {
    std::optional<UnitOfWork> unit;
    for (const DeadLetter& letter : letters.first(std::min<std::size_t>(letters.size(), 1000))) {
      if (!unit || unit->instance().root_key() != letter.root) unit.emplace(core_, letter.root);
      if (Token* token = holder_of(unit->step(), letter)) count(change(unit->step(), *token));
    }
  }

  /// Its steps are small, whatever the instances hold.
  bool is_plain_retry() const { return action_ == Action::retry && options_.variables.empty(); }

  /// On SQLite, larger commits of such steps pay. On PostgreSQL, a larger one only delays other writers.
  std::size_t batch_size() const {
    return runtime::StepBatch::best_size * (is_plain_retry() && !core_.database.backend().is_remote() ? 2 : 1);
  }

  /// Only the batches within a part overlap. At a low rate, ten small commits a second spread the load.
  std::size_t part_size() const {
    constexpr std::size_t most_batches = 16;
    const auto rate = static_cast<std::size_t>(options_.rate_per_second);
    if (rate != 0) return std::clamp<std::size_t>(rate / 10, 1, batch_size());
    return batch_size() * (is_plain_retry() ? most_batches : 1);
  }

  /// It ends where one tree has filled a batch, since all that it has of a tree share a commit.
  std::span<const DeadLetter> next_part(std::span<const DeadLetter> left) const {
    const std::size_t most = std::min(left.size(), part_size());
    const std::size_t batch = batch_size();
    std::size_t size = std::min(most, batch);
    while (size < most && left[size].root != left[size - batch].root) ++size;
    return left.first(size);
  }

  /// Time that was lost, as on a busy instance, is not made up for in a burst.
  void keep_pace(std::size_t jobs) {
    if (options_.rate_per_second == 0) return;
    const Clock::duration share = Clock::duration(std::chrono::seconds(jobs)) / options_.rate_per_second;
    part_due_ = std::max(part_due_ + share, Clock::now());
    std::this_thread::sleep_until(part_due_);
  }

  void change_part(const std::vector<DeadLetter>& letters, const Change& change) {
    std::vector<std::pair<DeadLetter, Aftermath>> changed;
    audit_.clear();
    const auto change_one = [&](Step& step, const DeadLetter& letter) {
      Token* token = holder_of(step, letter);
      if (token == nullptr) return;
      step.user = user_;
      audit_.note(step.instance, *token, letter.job);
      changed.emplace_back(letter, change(step, *token));
    };
    const auto misses =
        runtime::for_each_in_trees(core_, letters, change_one, runtime::IfBusy::wait, audit_.rider(), batch_size());
    if (!result_.first_error && !misses.failed.empty()) result_.first_error = misses.failed.begin()->second;
    std::erase_if(changed, [&](const auto& each) { return misses.failed.contains(each.first.root); });
    for (const auto& [letter, aftermath] : changed) {
      result_.ids.push_back(id_of(letter));
      count(aftermath);
    }
    result_.done += std::ssize(changed);
    result_.skipped += std::ssize(letters) - std::ssize(changed);
  }

  Core& core_;
  const std::string& user_;
  Action action_;
  const Criteria& criteria_;
  const BulkOptions& options_;
  runtime::BulkAudit audit_;
  BulkResult result_;
  std::optional<Time> due_;
  Clock::time_point part_due_ = Clock::now();
};

}  // namespace

void Repairs::retry(const Id& job_id) {
  UnitOfWork unit(core_, runtime::a_job.parse(job_id).root, {.user = user_});
  Token& token = find_job(core_, unit, job_id, "requeued", {JobState::dead});
  engine::jobs::requeue(unit.step(), token);
  runtime::audit(core_, unit, token, "retry", "job " + job_id, fmt::format("at '{}'", token.node->id));
  runtime::finish(core_, unit);
}

bool Repairs::delete_job(const Id& job_id, bool cancel_instance) {
  UnitOfWork unit(core_, runtime::a_job.parse(job_id).root, {.user = user_});
  Token& token = find_job(core_, unit, job_id, "deleted",
                          {JobState::ready, JobState::scheduled, JobState::suspended, JobState::dead});
  const Aftermath aftermath = remove(unit.step(), token, cancel_instance);
  constexpr std::array told{"", "; its execution is stuck", "; its instance is cancelled"};
  runtime::audit(core_, unit, token, "delete", "job " + job_id,
                 fmt::format("at '{}'{}", token.node->id, told.at(static_cast<std::size_t>(aftermath))));
  runtime::finish(core_, unit);
  return aftermath == Aftermath::stuck;
}

BulkResult Repairs::retry(const Query<Job>& jobs, const BulkOptions& options) {
  if (options.cancel_instances) throw InvalidArgument("a retry cancels no instance; that is for a deletion");
  BulkRun bulk(core_, user_, Action::retry, jobs.criteria(), options);
  return bulk.run([&](Step& step, Token& token) { return requeue(step, token, options.variables, bulk.due()); });
}

BulkResult Repairs::delete_dead_letters(const Query<Job>& jobs, const BulkOptions& options) {
  if (!options.variables.empty()) throw InvalidArgument("a deletion sets no variables; they are for a retry");
  const auto change = [&](Step& step, Token& token) { return remove(step, token, options.cancel_instances); };
  return BulkRun(core_, user_, Action::deletion, jobs.criteria(), options).run(change);
}

}  // namespace sluice
