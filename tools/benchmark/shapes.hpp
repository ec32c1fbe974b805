// Generated models.
#pragma once

#include <map>
#include <string>

namespace sluice::benchmark {

/// A whole file around these <process> elements.
std::string model_file(const std::string& processes);

/// By the key of its process, a file with about `nodes` flow nodes. Each waits at "first", then runs through its shape,
/// in which one trigger after another leads on, and waits at "last".
std::map<std::string, std::string> large_models(int nodes);

/// A <process> of a usual size: ten tasks, and a receive task with a timer of a day.
std::string usual_process(const std::string& key);

}  // namespace sluice::benchmark
