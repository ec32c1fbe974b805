#include <fmt/core.h>

#include <sluice/error.hpp>

namespace sluice {
namespace {

std::string list_errors(const std::vector<Problem>& problems) {
  constexpr int most = 20;
  std::string text;
  int errors = 0;
  for (const Problem& problem : problems) {
    if (problem.severity != Problem::Severity::error || ++errors > most) continue;
    if (!text.empty()) text += '\n';
    text += problem.to_string();
  }
  if (errors > most) text += fmt::format("\nand {} more errors", errors - most);
  return text;
}

}  // namespace

std::string Problem::to_string() const {
  return fmt::format("{}:{}: {}: {}{}", file, line, severity == Severity::error ? "error" : "warning",
                     element_id.empty() ? "" : fmt::format("'{}': ", element_id), message);
}

InvalidModel::InvalidModel(std::vector<Problem> found)
    : InvalidArgument(list_errors(found)), problems(std::move(found)) {}

}  // namespace sluice
