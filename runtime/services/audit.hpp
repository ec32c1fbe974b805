// Writes the audit trail along with what it tells of.
#pragma once

#include <map>

#include "persistence/audit.hpp"
#include "runtime/services/common.hpp"

namespace sluice::runtime {

persistence::audit::Entry audit_entry(Core& core, const std::string& user, std::string action, std::string target,
                                      const std::string& detail = {});

/// Enters what the step's user has done to the instance of `token`.
void audit(Core& core, UnitOfWork& unit, const engine::Token& token, std::string action, std::string target,
           const std::string& detail = {});

/// One audited step on a running process instance's own token. `change` returns the entry's detail.
void repair_instance(Core& core, const std::string& user, const Id& id, std::string action,
                     const std::function<std::string(engine::Step&, engine::Token&)>& change);

/// The one entry of a call that changes many things. Each commit brings it up to date.
class BulkAudit {
 public:
  /// `kind` goes before the id of a single thing, and `noun` after the number of several.
  BulkAudit(persistence::audit::Entry entry, std::string_view kind, std::string_view noun)
      : entry_(std::move(entry)), kind_(kind), noun_(noun) {}

  /// The step of this tree has changed `thing`, which belongs to the instance of `token`.
  void note(engine::Instance& tree, const engine::Token& token, engine::Key thing);
  /// Counts the steps of these roots that were noted since the last `clear`, and returns what writes the entry.
  persistence::Work update_for(const std::vector<engine::Key>& roots);
  Rider rider() { return std::bind_front(&BulkAudit::update_for, this); }
  void clear() { steps_.clear(); }
  /// As `clear`, for steps that have failed, perhaps in their commit.
  void take_back();

 private:
  struct Changed {
    std::vector<engine::Key> instances;
    std::int64_t count = 0;
    engine::Key thing = 0;
    bool is_counted = false;
  };

  persistence::audit::Entry entry_;
  std::string_view kind_, noun_;
  std::map<engine::Key, Changed> steps_;
  std::int64_t count_ = 0;
};

}  // namespace sluice::runtime
