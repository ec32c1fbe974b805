#include "manual.hpp"

#include <fmt/format.h>

#include <sluice/engine.hpp>

namespace sluice::cli {
namespace {

constexpr std::string_view closing_sections = R"roff(.SH EXIT STATUS
0 if done, 1 if refused, 2 for a bad command line, 3 if something is not found, and 4 if the database fails.
.SH ENVIRONMENT
.TP
.B SLUICE_ADMIN_PASSWORD
The password of the server's account admin. Without it, one is generated and kept beside the database.
.SH FILES
.TP
.I /etc/default/sluice
Sets SLUICE_DB and SLUICE_OPTIONS for sluice.service.
.TP
.I /var/lib/sluice/sluice.db
The service's database, unless SLUICE_DB names another.
.SH SEE ALSO
The manual, in share/doc/sluice under the prefix of the installation.
)roff";

/// Text that roff prints as it stands, so that an option or example can be copied from the page.
std::string literal(std::string_view text) {
  std::string roff = "\\&";
  for (const char each : text) {
    switch (each) {
      case '\\':
        roff += "\\e";
        break;
      case '-':
        roff += "\\-";
        break;
      case '\'':
        roff += "\\(aq";
        break;
      case '~':
        roff += "\\(ti";
        break;
      default:
        roff += each;
    }
  }
  return roff;
}

std::string entry_of(const Outline::Option& option) {
  const std::string value =
      option.choices.empty() ? option.placeholder : fmt::format("{}", fmt::join(option.choices, "|"));
  const std::string name = option.name.starts_with('-') ? fmt::format("\\fB{}\\fR ", literal(option.name)) : "";
  return fmt::format(".TP\n{}\\fI{}\\fR{}\n{}\n", name, literal(value), option.is_repeated ? "..." : "",
                     literal(option.help));
}

std::string examples_of(const Outline& command) {
  std::string roff;
  for (const std::string& example : command.examples) roff += literal("sluice " + example) + '\n';
  return roff.empty() ? "" : ".PP\n.EX\n" + roff + ".EE\n";
}

/// `words` name the command. A group has no entry of its own.
std::string entries_of(const Outline& command, const std::string& words) {
  std::string roff;
  for (const Outline& inner : command.commands) roff += entries_of(inner, words + ' ' + inner.name);
  if (!command.commands.empty()) return roff;

  roff = fmt::format(".SS {}\n{}\n", literal(words), literal(command.help));
  for (const Outline::Option& option : command.options) {
    if (option.name != "--help") roff += entry_of(option);
  }
  return roff + examples_of(command);
}

}  // namespace

std::string manual(const Outline& program) {
  return fmt::format(R"roff(.TH SLUICE 1 "" "Sluice {}"
.nh
.ad l
.SH NAME
sluice \- BPMN workflow engine for work that waits on other systems
.SH SYNOPSIS
.B sluice
.I COMMAND
.RI [ OPTION ]...
.SH EXAMPLES
{}.SH COMMANDS
{}{})roff",
                     version(), examples_of(program), entries_of(program, program.name), closing_sections);
}

}  // namespace sluice::cli
