#include "definitions/model/prospects.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "definitions/load.hpp"
#include "elements.hpp"

namespace sluice::test {
namespace {

using namespace definitions;

constexpr unsigned gateways = 9;

/// Gateways with random flows between them, of which few lead back.
std::string random_model(std::minstd_rand& random) {
  std::string body = branches("", {"g0"});
  for (unsigned from = 0; from < gateways; ++from) {
    body += node("parallelGateway", "g" + std::to_string(from));
    for (unsigned to = 0; to < gateways; ++to) {
      if (random() % (to > from ? 3 : 20) == 0) body += flow("g" + std::to_string(from), "g" + std::to_string(to));
    }
  }
  return model(body);
}

/// Searches backwards from the flow, and not past its join.
bool can_arrive_by(const Node& from, const Flow& last) {
  std::set<const Node*> found;
  for (std::vector open{last.source}; !open.empty();) {
    const Node* at = open.back();
    open.pop_back();
    if (!found.insert(at).second || at == last.target) continue;
    for (const Flow* each : at->incoming) open.push_back(each->source);
  }
  return found.contains(&from);
}

TEST(Prospects, AgreeWithASearchForEachTokenAndFlow) {
  for (unsigned seed = 1; seed <= 300; ++seed) {
    std::minstd_rand random(seed);
    const auto process = load("m.bpmn", random_model(random)).processes.at(0);
    const auto any = [&] { return process->find("g" + std::to_string(random() % gateways)); };
    const std::set moving{any(), any()};
    const std::set waiting{any(), any()};
    Prospects prospects(moving, waiting);
    for (const Flow& each : process->flows) {
      const auto comes = [&](const Node* from) { return can_arrive_by(*from, each); };
      const auto comes_from_another = [&](const Node* from) { return from != each.target && comes(from); };
      EXPECT_EQ(prospects.may_come_by(each),
                std::ranges::any_of(moving, comes) || std::ranges::any_of(waiting, comes_from_another))
          << "seed " << seed << ", flow " << each.id;
    }
  }
}

}  // namespace
}  // namespace sluice::test
