// The whole embedded API.
#pragma once

#include <sluice/databases.hpp>
#include <sluice/engine.hpp>
#include <sluice/insight.hpp>
#include <sluice/repairs.hpp>
#include <sluice/start_triggers.hpp>
#include <sluice/testing.hpp>
