// Counts dead letters by their error, from the view `failure`.
#pragma once

#include <string>

#include "persistence/queries/collection.hpp"

namespace sluice::persistence {

/// True for criteria that choose dead letters by no more than their place and their error.
bool is_on_failures(const Criteria& criteria);

/// For such criteria, a table on which their condition can be tested. Its column `n` says how many jobs a row stands
/// for.
std::string failures_for(Connection& connection, const Criteria& criteria);

}  // namespace sluice::persistence
