#include <fmt/core.h>
#include <unistd.h>

#include <sluice/databases.hpp>

#include "grammar.hpp"
#include "report.hpp"
#include "terminal.hpp"

namespace sluice::cli {
namespace {

/// One line of a terminal that is rewritten, and cleared at the end. Anywhere else it shows nothing.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { show(""); }

  void show(const std::string& text) const {
    if (is_terminal_) std::fprintf(stderr, "\r%s\x1b[K", text.c_str());
  }

 private:
  bool is_terminal_ = ::isatty(STDERR_FILENO) != 0;
};

std::int64_t copy_with_progress(const Arguments& arguments) {
  const StatusLine line;
  return copy_database(arguments.source, arguments.database, [&](const CopyProgress& progress) {
    line.show(fmt::format("{} {}: {} of {} rows", progress.is_verifying ? "Verifying" : "Copying",
                          escaped(progress.table), progress.rows, progress.total_rows));
  });
}

}  // namespace

void copy_to_postgresql(const Arguments& arguments) {
  const std::int64_t rows = copy_with_progress(arguments);
  const std::string target = without_password(arguments.database);
  Report report(arguments);
  report.set("to", target);
  report.set("rows", rows);
  report.say(fmt::format("Copied {} to {}. Each table was read back, and its checksum equals the original's.",
                         counted(rows, "row"), target));
  report.print();
}

void add_database_commands(CLI::App& app, Arguments& arguments) {
  Grammar(group(app, "db", "Whole databases"), arguments, "copy",
          "Copy a stopped SQLite database to PostgreSQL, with its running instances, and verify the copy",
          copy_to_postgresql)
      .between_databases();
}

}  // namespace sluice::cli
