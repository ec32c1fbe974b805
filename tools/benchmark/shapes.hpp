// Generated models and variables.
#pragma once

#include <map>
#include <sluice/value.hpp>
#include <string>

namespace sluice::benchmark {

/// A whole file around these <process> elements.
std::string model_file(const std::string& processes);

/// By the key of its process, a file with about `nodes` flow nodes. Each waits at "first", then runs through its shape,
/// in which one trigger after another leads on, and waits at "last".
std::map<std::string, std::string> large_models(int nodes);

/// The file of the process "drawn", which is a chain like those, with a diagram of its own.
std::string drawn_model(int nodes);

/// By a name for each: `size` small variables, a text of `size` KB, and as much JSON.
std::map<std::string, Variables> large_variables(int size);

/// A <process> of a usual size: ten tasks, and a receive task with a timer of a day.
std::string usual_process(const std::string& key);

}  // namespace sluice::benchmark
