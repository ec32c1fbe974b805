// The actions that several workloads time.
#pragma once

#include <string>

#include "trial.hpp"

namespace sluice::benchmark::actions {

/// A model or an archive.
Action deploy(const std::string& file);
Action start(Trial& trial, const std::string& process, const Variables& variables = {});
Action trigger(Trial& trial, const Id& instance, const std::string& activity, const Variables& variables = {});
/// The timeline's first page. The command shows all else about the instance too.
Action show(const Id& instance);
Action cancel(const Id& instance);
Action migrate(const Id& instance, const Id& to_definition);
/// With its instances and history.
Action delete_deployment(const Id& deployment);

/// The newest instance of a process that was not called.
Id latest_instance(Engine& engine, const std::string& process);
ProcessDefinition latest_definition(Engine& engine, const std::string& process);

}  // namespace sluice::benchmark::actions
