// Migrating one instance, or all of a definition.
#include "engine/repairs/migration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sluice/repairs.hpp>
#include <span>

#include "engine/variables.hpp"
#include "runtime/services/audit.hpp"

namespace sluice {
namespace {

using engine::Definition;
using engine::Ref;
using engine::Token;
using engine::migration::Counterparts;
using runtime::Core;
using runtime::UnitOfWork;
using Notes = std::vector<std::string>;

Counterparts counterparts_of(Core& core, const Definition& from, const Migration& migration) {
  const Definition& to = core.catalog.by_id(migration.to_definition_id);
  if (to.key == from.key) throw Conflict(fmt::format("there is nothing to migrate from {0} to {0}", to.id));
  runtime::require_active(core, to);
  for (const auto& [name, value] : migration.variables) engine::variables::check_name(name);
  std::vector<engine::migration::Mapping> mappings;
  mappings.reserve(migration.mappings.size());
  for (const auto& [from_ids, to_ids] : migration.mappings) mappings.push_back({from_ids, to_ids});
  return {from, to, mappings};
}

Notes mappings_of(const Migration& migration) {
  Notes notes;
  for (const auto& [from_ids, to_ids] : migration.mappings) {
    notes.push_back(fmt::format("'{}' to '{}'", fmt::join(from_ids, "' and '"), fmt::join(to_ids, "' and '")));
  }
  return notes;
}

/// Instances share commits. One that is refused, or whose migration runs the model's code, gets a step of its own.
class BulkMigration {
 public:
  BulkMigration(Core& core, const std::string& user, const Definition& from, const Migration& migration)
      : core_(core),
        user_(user),
        migration_(migration),
        counterparts_(counterparts_of(core, from, migration)),
        audit_(runtime::audit_entry(core, user, "migrate", {}, describe(counterparts_, mappings_of(migration))),
               "instance", "instances") {}

  MigrationResult run(const std::function<void(const MigrationResult&)>& on_progress) {
    const auto began = std::chrono::steady_clock::now();
    const Ref after = migration_.after.empty() ? Ref() : runtime::cursor_of(migration_.after);
    const std::vector<Ref> all = core_.suspensions.running_instances(counterparts_.from.key, after.key);
    result_.matched = std::ssize(all);
    for (std::span left(all); !left.empty();) {
      const auto part = left.first(std::min(left.size(), runtime::StepBatch::best_size));
      left = left.subspan(part.size());
      std::vector<Ref> refs(part.begin(), part.end());
      if (!migration_.dry_run) migrate_together(refs);
      for (const Ref ref : refs) migrate_alone(ref);
      if (on_progress) on_progress(result_);
      if (left.empty() || !migration_.time_limit || std::chrono::steady_clock::now() - began < *migration_.time_limit)
        continue;
      result_.next = part.back().id();
      break;
    }
    result_.notes.assign(notes_.begin(), notes_.end());
    return std::move(result_);
  }

 private:
  /// Nothing if it has ended, or been migrated by someone else.
  std::optional<engine::migration::Outcome> migrate(engine::Step& step, Ref ref) {
    Token* instance = step.instance.find(ref.key);
    if (instance == nullptr || instance->definition != &counterparts_.from) return std::nullopt;
    step.user = user_;
    audit_.note(step.instance, *instance, ref.key);
    return engine::migration::migrate(step, *instance, counterparts_, migration_.variables);
  }

  void count(const Notes& notes) {
    ++result_.migrated;
    notes_.insert(notes.begin(), notes.end());
  }

  /// Leaves those in `refs` that it has not dealt with.
  void migrate_together(std::vector<Ref>& refs) {
    std::vector<std::pair<Ref, Notes>> done;
    const auto change = [&](engine::Step& step, Ref ref) {
      auto outcome = migrate(step, ref);
      if (outcome && outcome->goes_on) throw Conflict("it needs a step of its own");
      if (outcome) done.emplace_back(ref, std::move(outcome->notes));
    };
    audit_.clear();
    const auto misses = runtime::for_each_in_trees(core_, refs, change, runtime::IfBusy::skip, audit_.rider());
    for (const auto& [ref, notes] : done) {
      if (!misses.failed.contains(ref.root)) count(notes);
    }
    std::erase_if(refs, [&](Ref ref) {
      return !misses.failed.contains(ref.root) && !std::ranges::contains(misses.skipped, ref.root);
    });
  }

  void migrate_alone(Ref ref) {
    try {
      audit_.clear();
      UnitOfWork unit(core_, ref.root);
      const auto outcome = migrate(unit.step(), ref);
      if (!outcome) return;
      if (!migration_.dry_run) {
        unit.also(audit_.update_for({ref.root}));
        runtime::finish(core_, unit);
      }
      count(outcome->notes);
    } catch (const Busy& busy) {
      refuse(ref, busy);
    } catch (const StorageError&) {
      throw;
    } catch (const Error& error) {
      refuse(ref, error);
    }
  }

  void refuse(Ref ref, const Error& error) {
    constexpr std::int64_t most_listed = 1000;
    audit_.take_back();
    if (++result_.refused_count <= most_listed) result_.refused.push_back({ref.id(), error.what()});
  }

  Core& core_;
  const std::string& user_;
  const Migration& migration_;
  Counterparts counterparts_;
  runtime::BulkAudit audit_;
  std::set<std::string> notes_;
  MigrationResult result_;
};

}  // namespace

Notes Repairs::migrate(const Id& process_instance_id, const Migration& migration) {
  UnitOfWork unit(core_, runtime::a_running_instance.parse(process_instance_id).root, {.user = user_});
  Token& instance = runtime::instance_in(unit.instance(), process_instance_id);
  const Counterparts counterparts = counterparts_of(core_, *instance.definition, migration);
  Notes notes = engine::migration::migrate(unit.step(), instance, counterparts, migration.variables).notes;
  if (migration.dry_run) return notes;
  runtime::audit(core_, unit, instance, "migrate", "instance " + process_instance_id, describe(counterparts, notes));
  runtime::finish(core_, unit);
  return notes;
}

MigrationResult Repairs::migrate_all(const Id& definition_id, const Migration& migration,
                                     const std::function<void(const MigrationResult&)>& on_progress) {
  return BulkMigration(core_, user_, core_.catalog.by_id(definition_id), migration).run(on_progress);
}

}  // namespace sluice
