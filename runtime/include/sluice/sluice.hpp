// The whole embedded API.
#pragma once

#include <sluice/engine.hpp>
#include <sluice/testing.hpp>
