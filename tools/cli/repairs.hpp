// What the commands that repair share.
#pragma once

#include <sluice/repairs.hpp>

#include "report.hpp"

namespace sluice::cli {

/// The audit trail names the user of the operating system.
std::string system_user();
Repairs repairs_of(Engine& engine);
/// `name` is KEY for the latest version, KEY:VERSION or a definition's id. Throws NotFound.
ProcessDefinition find_definition(Engine& engine, const std::string& name);

// instances.cpp

/// The one that the id or `--business-key` names. Throws NotFound.
ProcessInstance running_instance(Engine& engine, const Arguments& arguments);
void add_waits(Report& report, Engine& engine, const Id& instance);
void end_instance(const Arguments& arguments, std::string_view planned, std::string_view done);

}  // namespace sluice::cli
