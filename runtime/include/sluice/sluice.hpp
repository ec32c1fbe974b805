// The whole embedded API.
#pragma once

#include <sluice/databases.hpp>
#include <sluice/engine.hpp>
#include <sluice/testing.hpp>
