#include "runtime/triggers/network/ftp/collector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "definitions/values/text.hpp"

namespace sluice::runtime::triggers::ftp {
namespace {

using namespace std::chrono_literals;
using definitions::text::quote;

/// A listing for people gives times to the minute.
constexpr auto line_resolution = 61s;

}  // namespace

Collector::Collector(const Settings& settings, TriggerContext& context)
    : settings_(settings), context_(context), server_(settings, context), ledger_(context) {
  if (settings.downloads && !context.is_simulation()) DurableFile::sweep(settings.local_folder);
}

std::string Collector::poll(Duration time_to_wait) {
  round();
  if (context_.is_simulation()) return {};
  // A long interval should not be added to a short settling time.
  const Steady::time_point now = Steady::now();
  Steady::time_point last_due = now;
  for (const auto& [name, sighting] : sightings_) {
    if (sighting.due <= now + time_to_wait && is_new(name, sighting)) last_due = std::max(last_due, sighting.due);
  }
  if (last_due > now && context_.sleep_for(time_until(last_due))) round();
  const auto failed = std::ranges::find_if(sightings_, [](const auto& entry) { return !entry.second.error.empty(); });
  return failed != sightings_.end() ? failed->second.error : "";
}

void Collector::round() {
  const Listing listing = list();
  forget_the_gone(listing);
  const Steady::time_point began = Steady::now();
  std::vector<std::pair<std::optional<Time>, std::string>> settled;
  for (const auto& [name, listed] : listing) {
    if (!settings_.filter.matches(name)) continue;
    Sighting& sighting = sightings_[name];
    if (began < sighting.next_try) continue;
    sighting.error.clear();
    attempt(name, sighting, [&] {
      observe(name, listed, sighting);
      // One that is back with other facts was really gone.
      if (missed_.erase(path_of(name)) > 0 && is_new(name, sighting)) forget(path_of(name));
      remove_if_owed(name, sighting);
      if (is_new(name, sighting) && (sighting.due <= Steady::now() || context_.is_simulation())) {
        settled.emplace_back(sighting.facts->modified, name);
      }
    });
  }
  std::ranges::sort(settled);
  for (const auto& [modified, name] : settled) {
    Sighting& sighting = sightings_.at(name);
    context_.submitter().await_room();
    attempt(name, sighting, [&] {
      take(name, sighting);
      remove_if_owed(name, sighting);
    });
  }
  ledger_.save();
}

Listing Collector::list() {
  try {
    return server_.list();
  } catch (const http::TransferFailed& failure) {
    throw Error(fmt::format("cannot list {} on {}: {}", quote(settings_.remote_folder.empty() ? "." : path_of({})),
                            settings_.account.address, failure.what()));
  }
}

/// What was taken from another folder, before an edit, stays known. So does all of a folder that shows nothing, as one
/// does while its volume is not mounted.
void Collector::forget_the_gone(const Listing& listing) {
  std::erase_if(sightings_, [&](const auto& entry) { return !listing.contains(entry.first); });
  ledger_.begin_round();
  for (const std::string& path : ledger_.unseen()) {
    const std::string name = path.substr(path.rfind('/') + 1);
    if (path != path_of(name) || listing.contains(name)) continue;
    missed_.insert(path);
    if (!listing.empty()) forget(path);
  }
}

void Collector::forget(const std::string& path) {
  missed_.erase(path);
  ledger_.forget(path);
}

/// Asking for a file's facts takes several round trips, so the listing stands in for that where it can.
void Collector::observe(const std::string& name, const Listed& listed, Sighting& sighting) {
  if (listed.facts && ledger_.knows(path_of(name), listed.facts->stamp())) return note_facts(sighting, listed.facts);
  const Steady::time_point now = Steady::now();
  if (listed.line.empty() || listed.line != sighting.line) {
    sighting.line = listed.line;
    sighting.line_since = now;
  } else if (sighting.is_line_enough) {
    return;
  }
  sighting.is_line_enough = false;
  note_facts(sighting, server_.facts(name));
  if (listed.facts && !sighting.facts) {
    sighting.error = fmt::format("the server lists {}, but refuses to tell its size", quote(path_of(name)));
    return;
  }
  sighting.is_line_enough = now - sighting.line_since >= line_resolution;
}

void Collector::note_facts(Sighting& sighting, const std::optional<Facts>& facts) const {
  if (facts == sighting.facts) return;
  sighting.facts = facts;
  sighting.due = Steady::now() + settings_.settle;
  sighting.pause = {};
}

bool Collector::is_new(const std::string& name, const Sighting& sighting) {
  return sighting.facts && !ledger_.knows(path_of(name), sighting.facts->stamp());
}

void Collector::take(const std::string& name, Sighting& sighting) {
  const Facts facts = *sighting.facts;
  if (!settings_.downloads || context_.is_simulation()) return announce(name, facts);

  DurableFile copy(settings_.local_folder);
  Reading reading(settings_.content, &copy);
  server_.download(name, [&](std::string_view bytes) {
    reading.add(bytes);
    return true;
  });
  note_facts(sighting, server_.facts(name));
  if (sighting.facts != facts) return;
  if (facts.size && reading.size() != *facts.size && !settings_.is_ascii) {
    throw http::TransferFailed(fmt::format("{} bytes arrived, and not {}", reading.size(), *facts.size));
  }
  const std::string path = path_of(name);
  if (ledger_.restamp(path, reading.digest(), facts.stamp())) return;
  if (const std::string problem = reading.problem(); !problem.empty()) {
    return submit(name, ledger_.unread_record(path, facts.stamp(), problem));
  }

  if (facts.modified) set_modified(copy, facts.modified->time_since_epoch());
  const std::filesystem::path place =
      place_copy(copy, safe_file_name(name), reading, {}, std::chrono::nanoseconds::max());
  sync_folder(settings_.local_folder);
  TriggerRecord record = ledger_.record(path, {reading.digest(), facts.stamp(), settings_.deletes});
  record.variables = file_variables(place, reading.size(), facts.modified, context_.now());
  reading.give_content(record.variables);
  submit(name, std::move(record));
}

/// Without the content, the stamp is all that tells one version from the next.
void Collector::announce(const std::string& name, const Facts& facts) {
  const std::filesystem::path place = settings_.downloads ? settings_.local_folder / safe_file_name(name)
                                                          : std::filesystem::path(as_text(path_of(name)));
  TriggerRecord record = ledger_.record(path_of(name), {facts.stamp(), facts.stamp()});
  record.variables = file_variables(place, facts.size.value_or(-1), facts.modified, context_.now());
  submit(name, std::move(record));
}

void Collector::submit(const std::string& name, TriggerRecord record) {
  record.label = as_text(name);
  record.variables["RemoteFilePath"] = as_text(path_of(name));
  std::vector<TriggerRecord> records;
  records.push_back(std::move(record));
  ledger_.submit(std::move(records));
}

void Collector::remove_if_owed(const std::string& name, Sighting& sighting) {
  const std::string path = path_of(name);
  if (!settings_.deletes || context_.is_simulation() || !ledger_.owing().contains(path)) return;
  note_facts(sighting, server_.facts(name));
  if (!sighting.facts || sighting.facts->stamp() != ledger_.taken(path)->stamp) return;
  server_.remove(name);
  sighting = {};
  forget(path);
  ledger_.save();
}

/// What goes wrong with one file holds up no other, unless the whole server has stopped working.
void Collector::attempt(const std::string& name, Sighting& sighting, const std::function<void()>& step) {
  const std::string path = path_of(name);
  try {
    return step();
  } catch (const Refused& refusal) {
    // FTP has one reply for a file that is forbidden and for one that has just gone.
    if (!settings_.is_sftp() && !server_.facts(name)) return;
    if (const std::string stamp = sighting.facts.value_or(Facts()).stamp(); !ledger_.knows(path, stamp)) {
      submit(name, ledger_.unread_record(path, stamp, fmt::format("the server refuses it: {}", refusal.what())));
    }
  } catch (const http::TransferFailed& failure) {
    list();
    const char* action = ledger_.owing().contains(path) ? "delete" : "download";
    sighting.error = fmt::format("cannot {} {}: {}", action, quote(path), failure.what());
  }
  sighting.pause = std::clamp<Steady::duration>(sighting.pause * 2, 1s, 5min);
  sighting.next_try = Steady::now() + sighting.pause;
}

}  // namespace sluice::runtime::triggers::ftp
