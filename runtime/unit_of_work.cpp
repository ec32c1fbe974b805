#include "runtime/unit_of_work.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <typeinfo>

#include "engine/jobs.hpp"
#include "persistence/state_writer.hpp"
#include "runtime/jobs/runner.hpp"
#include "runtime/requests/postman.hpp"
#include "runtime/requests/trace.hpp"

namespace sluice::runtime {
namespace {

using engine::Instance;
using engine::Key;
using engine::Token;

std::unique_ptr<Instance> load(Core& core, Key root, std::uint64_t stamp, bool is_new) {
  auto cached = is_new ? nullptr : core.cache.take(root, stamp);
  return cached ? std::move(cached) : std::make_unique<Instance>(root, core.reader, is_new);
}

persistence::JobRef ref_of(Key root, const Token& token) {
  return {root, token.job->key, token.key, token.job->exclusive, token.job->crashes};
}

}  // namespace

UnitOfWork::UnitOfWork(Core& core, Key root, Settings settings, persistence::Locks::Guard lock)
    : core_(core),
      settings_(std::move(settings)),
      lock_(std::move(lock)),
      host_(core, settings_.ending != nullptr ? settings_.ending->stop.get_token() : std::stop_token(), &*lock_),
      instance_(load(core, root, lock_->stamp(), settings_.is_new)),
      step_(*instance_, host_, core.now(), settings_.user) {
  if (!settings_.trace.parent.empty()) step_.trace = accepted(std::move(settings_.trace));
}

bool UnitOfWork::claim(Token& token, std::shared_ptr<Slot> slot) {
  if (!engine::jobs::claim(step_, token, core_.lease.node())) return false;
  claims_.push_back(core_.claims.add(ref_of(instance_->root_key(), token), *token.job, std::move(slot),
                                     token.job->handler.empty() ? nullptr : instance_->detach(token)));
  const bool holds_up_others =
      token.job->exclusive && (token.parent != instance_->root_key() || instance_->root().child_count > 1);
  claims_.back()->may_linger = token.awaits == engine::Awaits::trigger && !token.held && !holds_up_others;
  return true;
}

void UnitOfWork::plan_job(Token& token) {
  const Claim* ending = settings_.ending;
  const auto& before = token.stored.job;
  if (before && before->state == JobState::running && (!token.job || token.job->key != before->key) &&
      (ending == nullptr || ending->job.key != before->key)) {
    cancelled_jobs_.push_back(before->key);
  }
  if (!token.job) return;
  engine::jobs::follow_suspension(step_, token);
  const engine::Job& job = *token.job;
  if (job == before || job.state == JobState::dead || job.is_parked) return;
  if (job.state == JobState::running) {
    if (!job.worker.empty()) offers_.push_back({.due = job.due});
    return;
  }

  Offer offer{persistence::lane_of(token), ref_of(instance_->root_key(), token)};
  Slot* own_slot = ending != nullptr ? ending->slot.get() : nullptr;
  const bool is_free_for_workers = !job.topic.empty() && job.due <= step_.now;
  if (job.state == JobState::scheduled && !is_free_for_workers) {
    offer.due = job.due;
  } else if ((!job.exclusive || instance_->root().header->exclusive_job == 0) && core_.handlers.can_run(job)) {
    if (job.immediate && settings_.runs_jobs && own_slot == nullptr && claim(token, nullptr)) return;
    if (auto slot = core_.dispatcher.reserve(offer.lane, offer.ref, own_slot); slot && claim(token, std::move(slot)))
      return;
  }
  offers_.push_back(std::move(offer));
}

bool UnitOfWork::take_effect(Key root, const std::function<void(engine::Step&)>& apply) {
  const bool is_new = root == 0;
  std::list<UnitOfWork> added;
  UnitOfWork& other = added.emplace_back(core_, is_new ? core_.keys.next() : root,
                                         Settings{.user = step_.user,
                                                  .trace = step_.trace,
                                                  .is_new = is_new,
                                                  .ending = settings_.ending,
                                                  .runs_jobs = settings_.runs_jobs});
  if (!step_.cause.empty()) other.step().cause = fmt::format("{}-{}", step_.cause, is_new ? std::ssize(others_) : root);
  if (is_new || other.instance().find(root) != nullptr) apply(other.step());
  const bool has_changed = other.prepare();
  others_.splice(others_.end(), added);
  return has_changed;
}

bool UnitOfWork::prepare() {
  step_.drain();
  bool has_changed = instance_->has_changed();
  if (has_changed) {
    for (Token* token : instance_->changes().tokens) plan_job(*token);
    ++instance_->root().header->revision;
    lock_->restamp();
  }
  // Effects name existing roots in rising order, which is the order that everyone takes several locks in.
  for (const engine::Effect& effect : step_.effects) {
    try {
      has_changed |= take_effect(effect.root, effect.apply);
    } catch (const StorageError&) {
      throw;
    } catch (const Error& error) {
      if (effect.fallback) {
        has_changed |= take_effect(effect.root, effect.fallback);
      } else if (effect.root != 0 && typeid(error) == typeid(StepFailed)) {
        throw StepFailed(fmt::format("in instance {}: {}", effect.root, error.what()));
      } else {
        throw;
      }
    }
  }
  return has_changed;
}

void UnitOfWork::write(persistence::Connection& connection) {
  for (const persistence::Work& extra : extras_) extra(connection);
  if (instance_->has_changed()) persistence::write_changes(connection, *instance_, step_.now);
  for (UnitOfWork& other : others_) other.write(connection);
}

void UnitOfWork::publish(ClaimList& claims, std::vector<Subscriber>& subscribers) {
  const Key root = instance_->root_key();
  const bool has_changed = instance_->has_changed();
  for (const Token* token : instance_->changes().tokens) {
    if (!instance_->looks_for_mail(*token)) continue;
    subscribers.push_back(
        {{root, token->key}, token->subscription->name, instance_->get(token->instance).header->business_key});
  }
  if (has_changed) core_.ledger.note(step_);
  if (instance_->committed()) core_.cache.put(std::move(instance_), lock_->stamp());
  lock_.reset();
  core_.database.backend().count_step();
  if (has_changed) core_.peers.tell_of_step(root);
  if (has_changed && !core_.waiters.is_empty()) core_.waiters.wake_all(std::to_string(root));
  std::ranges::move(claims_, std::back_inserter(claims));
  for (const Key job : cancelled_jobs_) core_.claims.interrupt(job, Interruption::cancelled);
  for (const Offer& offer : offers_) {
    if (offer.due) {
      core_.scheduler.wake_at(*offer.due);
      if (!offer.lane.empty()) core_.peers.tell_of_job(*offer.due);
    } else if (persistence::is_for_workers(offer.lane)) {
      core_.waiters.wake_one(offer.lane);
      core_.peers.tell_of_external_job(offer.lane);
    } else {
      core_.dispatcher.offer(offer.lane, offer.ref);
      core_.peers.tell_of_job(step_.now);
    }
  }
  for (UnitOfWork& other : others_) other.publish(claims, subscribers);
}

void UnitOfWork::serve(const std::vector<Subscriber>& subscribers, ClaimList& claims) {
  std::vector<engine::Ref> with_mail;
  try {
    for (const auto& [token, message, business_key] : subscribers) {
      if (core_.mailbox.may_have(message, business_key, core_.now())) with_mail.push_back(token);
    }
  } catch (const StorageError& error) {
    // The step has committed, and the second look will do this.
    core_.log(LogLevel::warning, fmt::format("cannot look for waiting messages yet: {}", error.what()));
  }
  if (with_mail.empty()) return;
  if (settings_.new_subscribers != nullptr) {
    std::ranges::copy(with_mail, std::back_inserter(*settings_.new_subscribers));
    return;
  }
  Postman postman(core_);
  postman.serve(with_mail);
  had_mail_ = postman.has_delivered();
  std::ranges::move(postman.take_claims(), std::back_inserter(claims));
}

ClaimList UnitOfWork::hand_out(ClaimList claims) {
  ClaimList kept;
  for (auto& claim : claims) {
    if (!claim->slot || (settings_.is_on_worker() && kept.empty())) {
      kept.push_back(std::move(claim));
    } else {
      core_.workers.submit(
          [&core = core_, claim = std::move(claim)]() mutable { run_claims(core, {std::move(claim)}); });
    }
  }
  return kept;
}

ClaimList UnitOfWork::commit(const std::function<void()>& inspect) {
  const bool has_changed = prepare();
  if (inspect) inspect();
  if (has_changed || !extras_.empty()) {
    core_.database.write([this](persistence::Connection& connection) { write(connection); });
  }
  ClaimList claims;
  std::vector<Subscriber> subscribers;
  publish(claims, subscribers);
  claims = hand_out(std::move(claims));
  if (settings_.runs_jobs || settings_.new_subscribers != nullptr) serve(subscribers, claims);
  return claims;
}

}  // namespace sluice::runtime
