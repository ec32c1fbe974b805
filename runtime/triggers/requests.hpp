// Reads what became of events.
#pragma once

#include <sluice/submitter.hpp>

#include "runtime/core.hpp"

namespace sluice::runtime::triggers {

Query<StartRequest> requests(Core& core);
/// With its result or variables. Throws NotFound.
StartRequest request(Core& core, const Id& id);
/// Brings a request up to date. True if it has its result, or never will.
bool settle(Core& core, StartRequest& request);
/// The key by which Waiters tells of its instance's steps.
std::string channel_of(const StartRequest& request);

/// The stored form of an event that is set aside. Of its `problem`, only whether it has one counts.
std::string encode(const TriggerRecord& record);
TriggerRecord decode_record(std::string_view bytes);

/// What marks are found by.
std::string key_of(const std::string& id);
/// For outside text that is stored and shown.
std::string storable(std::string_view text, std::size_t limit);

}  // namespace sluice::runtime::triggers
