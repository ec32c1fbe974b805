#include "runtime/unit_of_work.hpp"

#include <algorithm>
#include <deque>

#include "engine/jobs.hpp"
#include "persistence/state_writer.hpp"
#include "runtime/jobs/runner.hpp"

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

UnitOfWork::UnitOfWork(Core& core, Key root, Settings settings)
    : core_(core),
      ending_(settings.ending),
      lock_(core.database.locks().acquire(root)),
      stamp_(core.database.locks().stamp(root)),
      instance_(load(core, root, stamp_, settings.is_new)),
      step_(*instance_, core, core.now(), std::move(settings.user)) {}

bool UnitOfWork::claim(Token& token, std::shared_ptr<Slot> slot) {
  if (!engine::jobs::claim(step_, token, core_.lease.node())) return false;
  const bool calls_handler = token.job->kind == engine::JobKind::call && !token.job->handler.empty();
  for_this_thread_.push_back(core_.claims.add(ref_of(instance_->root_key(), token), *token.job, std::move(slot),
                                              calls_handler ? instance_->detach(token) : nullptr));
  return true;
}

void UnitOfWork::plan_job(Token& token) {
  const auto& before = token.stored.job;
  if (before && before->state == JobState::running && (!token.job || token.job->key != before->key) &&
      (ending_ == nullptr || ending_->job.key != before->key)) {
    cancelled_jobs_.push_back(before->key);
  }
  if (!token.job || token.job == before) return;
  const engine::Job& job = *token.job;
  if (job.state == JobState::running || job.state == JobState::dead) return;

  Offer offer{persistence::lane_of(token), ref_of(instance_->root_key(), token)};
  Slot* own_slot = ending_ != nullptr ? ending_->slot.get() : nullptr;
  if (job.state == JobState::scheduled) {
    offer.due = job.due;
  } else if (!job.exclusive || instance_->root().header->exclusive_job == 0) {
    if (job.immediate && own_slot == nullptr && core_.handlers.can_run(job.handler) && claim(token, nullptr)) return;
    if (auto slot = core_.dispatcher.reserve(offer.lane, offer.ref, own_slot); slot && claim(token, std::move(slot))) {
      if (own_slot == nullptr || for_this_thread_.size() > 1) {
        for_workers_.push_back(std::move(for_this_thread_.back()));
        for_this_thread_.pop_back();
      }
      return;
    }
  }
  offers_.push_back(std::move(offer));
}

bool UnitOfWork::prepare() {
  step_.drain();
  if (!instance_->has_changed()) return false;
  for (Token* token : instance_->changes().tokens) plan_job(*token);
  ++instance_->root().header->revision;
  stamp_ = lock_->restamp();
  return true;
}

void UnitOfWork::write(persistence::Connection& connection) {
  if (instance_->has_changed()) persistence::write_changes(connection, *instance_, step_.now);
}

ClaimList UnitOfWork::publish() {
  if (instance_->committed()) core_.cache.put(std::move(instance_), stamp_);
  lock_.reset();
  for (auto& claim : for_workers_) {
    core_.workers.submit([&core = core_, claim = std::move(claim)]() mutable { run_claims(core, {std::move(claim)}); });
  }
  for (const Key job : cancelled_jobs_) core_.claims.interrupt(job, Interruption::cancelled);
  for (const Offer& offer : offers_) {
    if (offer.due) {
      core_.scheduler.wake_at(*offer.due);
    } else {
      core_.dispatcher.offer(offer.lane, offer.ref);
    }
  }
  return std::move(for_this_thread_);
}

ClaimList UnitOfWork::commit(const std::function<void()>& inspect) {
  const bool has_changed = prepare();
  if (inspect) inspect();
  if (has_changed) core_.database.write([this](persistence::Connection& connection) { write(connection); });
  return publish();
}

void UnitOfWork::for_each(Core& core, std::vector<Key> roots, const std::function<void(UnitOfWork&)>& change) {
  constexpr std::size_t per_commit = 128;
  // Everyone who holds several locks takes them in rising order.
  std::ranges::sort(roots);
  roots.erase(std::unique(roots.begin(), roots.end()), roots.end());
  for (std::size_t first = 0; first < roots.size(); first += per_commit) {
    std::deque<UnitOfWork> units;
    for (std::size_t at = first; at < std::min(first + per_commit, roots.size()); ++at) {
      change(units.emplace_back(core, roots[at]));
      units.back().prepare();
    }
    core.database.write([&](persistence::Connection& connection) {
      for (UnitOfWork& unit : units) unit.write(connection);
    });
    ClaimList claims;
    for (UnitOfWork& unit : units) std::ranges::move(unit.publish(), std::back_inserter(claims));
    run_claims(core, std::move(claims));
  }
}

}  // namespace sluice::runtime
