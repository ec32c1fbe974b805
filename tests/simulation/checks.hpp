// Each of these adds what it finds wrong to the journal's problems.
#pragma once

#include "cluster.hpp"
#include "journal.hpp"
#include "model.hpp"

namespace sluice::test::simulation {

/// At any time: `db check` finds nothing, and the tallies agree with the rows.
void check_database(Node& node, Journal& journal);
/// While no job is due: no message waits beside its subscriber, and no catch event has missed its condition.
void check_nothing_is_overlooked(Node& node, const Model& model, Journal& journal);
/// Once all work has drained.
void check_nothing_is_left(Node& node, Journal& journal);
/// Once all work has drained: compares history with the model and the deliveries, and adds it to the trace.
void check_history(Engine& engine, const Model& model, Journal& journal);

}  // namespace sluice::test::simulation
