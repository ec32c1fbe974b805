// What the services that change jobs share.
#pragma once

#include <initializer_list>

#include "runtime/services/common.hpp"

namespace sluice::runtime {

constexpr Noun a_job{.name = "job", .is_in_instance = false};

/// The token of a job that is in one of these states. `verb` is for the Conflict if it is in another.
engine::Token& find_job(Core& core, UnitOfWork& unit, const Id& id, std::string_view verb,
                        std::initializer_list<JobState> states);

}  // namespace sluice::runtime
