#pragma once

#include <deque>
#include <sluice/messages.hpp>

#include "runtime/jobs/runner.hpp"
#include "runtime/unit_of_work.hpp"

namespace sluice::runtime {

/// Whoever sends a new message.
struct Sender {
  /// For Step::cause.
  std::string cause;
  /// Adds the sender's own record of the outcome to the commit that brings it about.
  std::function<void(UnitOfWork&, const MessageResult&)> keep;
};

/// See Messages::send.
MessageResult send_message(Core& core, const Message& message, const Sender& sender);

/// Takes messages to their subscribers, for one call or one chore. A message leaves the mailbox in the commit of the
/// step that it causes, and a subscriber always gets the oldest that is meant for it.
class Postman {
 public:
  /// How soon to look again at what is held up by something that may pass without notice.
  static constexpr Duration patience = std::chrono::seconds(5);

  /// On a chore it waits for no instance, runs no job, and settles when each subscriber needs its next look.
  explicit Postman(Core& core, bool is_on_chore = false) : core_(core), is_on_chore_(is_on_chore) {}
  /// Runs the jobs that its steps have left for this thread, unless they have been taken.
  ~Postman() { run_claims(core_, take_claims()); }
  Postman(const Postman&) = delete;
  Postman& operator=(const Postman&) = delete;

  struct Attempt {
    /// Set if the letter in question was delivered.
    std::optional<MessageResult> result;
    /// If there is a recipient that cannot take it now, the reason.
    std::string obstacle;
    /// The obstacle's end will bring no look by itself.
    bool needs_another_look = false;
    /// Another letter went first.
    bool made_way = false;
  };
  /// Delivers a letter, or starts an instance with it. A new one's failure is thrown, and a stored one's is noted on
  /// it.
  Attempt attempt(const persistence::Letter& letter, const Sender* sender = nullptr);
  /// Tries a letter that has just been stored. If that fails, the second look makes up for it.
  void follow_up(const persistence::Letter& letter);

  /// Gives these tokens what waits for them, and likewise those that have begun to listen as a result of its steps.
  void serve(const std::vector<engine::Ref>& subscribers = {});

  bool has_delivered() const { return has_delivered_; }
  ClaimList take_claims() { return std::exchange(claims_, {}); }

 private:
  /// The letter that an attempt is made for, if any.
  struct Purpose {
    const persistence::Letter* letter = nullptr;
    const Sender* sender = nullptr;
  };
  Attempt visit(engine::Ref subscriber, Purpose purpose);
  Attempt start(Purpose purpose);
  /// `act` does the step for the letter's variables.
  Attempt hand_over(UnitOfWork& unit, const persistence::Letter& letter, Purpose purpose,
                    const std::function<MessageResult(const Variables&)>& act);
  void note_failure(const persistence::Letter& letter, const Error& error, Duration delay);

  Core& core_;
  bool is_on_chore_;
  std::deque<engine::Ref> round_;
  ClaimList claims_;
  bool has_delivered_ = false;
};

}  // namespace sluice::runtime
