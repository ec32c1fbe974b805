// What the commands on start triggers and those on their events share.
#pragma once

#include <sluice/start_triggers.hpp>

#include "grammar.hpp"
#include "report.hpp"

namespace sluice::cli {

namespace option {
inline constexpr TextOption server_config{"--config", "FILE", &Arguments::config,
                                          "The server's TOML file, for its secrets and network settings"};
}

/// For a command that makes the trigger itself, and so needs its kind and its secrets.
StartTriggers& with_kinds(Engine& engine, const Arguments& arguments);

// start_requests.cpp

void add_request(Report& report, const StartRequest& request);
void add_start_request_commands(CLI::App& app, Arguments& arguments);

}  // namespace sluice::cli
