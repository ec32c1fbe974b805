#pragma once

#include <deque>
#include <sluice/messages.hpp>

#include "runtime/jobs/runner.hpp"
#include "runtime/unit_of_work.hpp"

namespace sluice::runtime {

class Once;

/// Takes messages to their subscribers, for one call or one chore. A message leaves the mailbox in the commit of the
/// step that it causes, and a subscriber always gets the oldest that is meant for it.
class Postman {
 public:
  explicit Postman(Core& core) : core_(core) {}
  /// Runs the jobs that its steps have left for this thread, unless they have been taken.
  ~Postman() { run_claims(core_, take_claims()); }
  Postman(const Postman&) = delete;
  Postman& operator=(const Postman&) = delete;

  struct Attempt {
    std::optional<MessageResult> result;
    /// If it has a recipient that cannot take it now, the reason.
    std::string obstacle;
  };
  /// Delivers a letter, or starts an instance with it. A new one's failure is thrown, and a stored one's is noted on
  /// it.
  Attempt attempt(const persistence::Letter& letter, Once* once = nullptr);
  /// Tries a letter that has just been stored. If that fails, the second look makes up for it.
  void follow_up(const persistence::Letter& letter);

  /// Gives these tokens what waits for them, and likewise those that begin to listen as a result.
  void serve(const std::vector<engine::Ref>& subscribers, bool is_second_look = false);

  bool has_delivered() const { return has_delivered_; }
  ClaimList take_claims() { return std::exchange(claims_, {}); }

 private:
  enum class Visit : std::uint8_t { nothing_waits, delivered_it, delivered_another, blocked };
  /// `letter` is the one that the visit is made for, if any.
  Visit visit(engine::Ref subscriber, const persistence::Letter* letter, Once* once, bool is_second_look);
  std::optional<Attempt> start(const persistence::Letter& letter, Once* once);
  /// `act` does the step for the letter's variables. Nothing if the letter was taken or has failed.
  std::optional<MessageResult> hand_over(UnitOfWork& unit, const persistence::Letter& letter, Once* once,
                                         const std::function<MessageResult(const Variables&)>& act);
  std::vector<engine::Ref> recipients(const persistence::Letter& letter);

  Core& core_;
  std::deque<engine::Ref> round_;
  ClaimList claims_;
  bool has_delivered_ = false;
  MessageResult last_result_;
  std::string obstacle_;
};

/// Does the second looks, retries and expiries that are due.
void attend_to_mail(Core& core);

}  // namespace sluice::runtime
