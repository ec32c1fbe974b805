#include "variables.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sluice/detail/file_text.hpp>
#include <system_error>

namespace sluice::cli {
namespace {

Variables parse_object(const std::string& argument) {
  try {
    return to_variables(Json::parse(argument.starts_with('@') ? read_file(argument.substr(1)) : argument));
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("--vars takes a JSON object or @FILE: {}", error.what()));
  }
}

/// `type` is what stands between the colon and the equals sign.
Value parse_typed(std::string_view type, std::string_view text) {
  if (type.empty()) return Json::parse(text);
  if (const auto named = type_named(type)) return Value::parse(*named, text);
  throw InvalidArgument(fmt::format("there is no type '{}'", type));
}

void assign(Variables& variables, std::string_view option, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string_view left = assignment.substr(0, equals);
  const std::size_t colon = left.rfind(':');
  const std::string name(left.substr(0, colon));
  try {
    if (equals == std::string_view::npos || name.empty()) throw InvalidArgument("a name and a value are needed");
    const std::string_view text = assignment.substr(equals + 1);
    variables[name] = colon == std::string_view::npos ? Value(text) : parse_typed(left.substr(colon + 1), text);
  } catch (const InvalidArgument& error) {
    throw UsageError(
        fmt::format("{} {}: {}. Write NAME=TEXT, NAME:=JSON or NAME:TYPE=TEXT", option, left, error.what()));
  }
}

}  // namespace

std::string read_file(const std::string& path) {
  if (std::filesystem::is_directory(path)) throw std::system_error(EISDIR, std::generic_category(), path);
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), path);
  return detail::file_text(std::string(std::istreambuf_iterator<char>(file), {}));
}

Variables variables_of(const Arguments& arguments) {
  Variables variables;
  if (!arguments.variables_json.empty()) variables = parse_object(arguments.variables_json);
  for (const std::string& assignment : arguments.assignments) assign(variables, "--var", assignment);
  return variables;
}

Variables correlation_of(const Arguments& arguments) {
  Variables variables;
  for (const std::string& assignment : arguments.correlation) assign(variables, "--correlate", assignment);
  return variables;
}

}  // namespace sluice::cli
