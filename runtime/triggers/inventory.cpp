#include "runtime/triggers/inventory.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "runtime/triggers/requests.hpp"

namespace sluice::runtime::triggers {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view from_file = "file ";
constexpr std::string_view from_deployment = "deployment ";

std::string origin_of(const fs::path& file) { return storable(std::string(from_file) + file.string(), 4000); }

/// Editors keep their own files beside the real one, under such names.
bool is_candidate(const fs::path& file) {
  const std::string name = file.filename();
  const bool has_suffix = name.ends_with(".xml") || name.ends_with(".XML") || name.ends_with(".trigger");
  return has_suffix && !name.starts_with('.') && !name.starts_with('~') && !Resource{name}.is_model();
}

Loaded load_file(const Loader& loader, const fs::path& file) {
  try {
    return loader.load({printable(file.string(), 4000), read_resources(file).front().content}, file.parent_path());
  } catch (const Error& error) {
    return {.problems = {{.file = printable(file.string(), 4000), .message = error.what()}}};
  }
}

Entry entry_of(const std::shared_ptr<const Definition>& definition, const std::string& origin,
               const std::string& error) {
  return {{definition->name, definition->kind, definition->version, definition->routing.target(), origin,
           definition->address, error},
          definition};
}

}  // namespace

void Inventory::add_kind(TriggerKind kind) {
  loader_.add_kind(std::move(kind));
  // A file may have failed for want of it.
  const std::lock_guard lock(mutex_);
  catalog_stamp_.reset();
  for (auto* files : {&watched_, &deployed_})
    std::erase_if(*files, [](const auto& each) { return !each.second.definition; });
}

void Inventory::add(std::shared_ptr<const Definition> definition) {
  const std::lock_guard lock(mutex_);
  const std::string name = definition->name;
  installed_.insert_or_assign(name, std::move(definition));
}

bool Inventory::remove(const std::string& name) {
  const std::lock_guard lock(mutex_);
  return installed_.erase(name) > 0;
}

void Inventory::watch(const fs::path& folder) {
  if (std::error_code error; !fs::is_directory(folder, error))
    throw NotFound("there is no folder of triggers at " + folder.string());
  const std::lock_guard lock(mutex_);
  folders_.try_emplace((fs::absolute(folder) / "").lexically_normal());
}

void Inventory::update(File& file, const Loaded& loaded) {
  file.error = storable(loaded.errors(), 2000);
  if (!loaded.definition) return;
  // Saving a file as it was does not restart its trigger.
  if (file.definition && file.definition->file.content == loaded.definition->file.content) return;
  if (!file.definition || file.definition->name != loaded.definition->name) file.rank = ++last_rank_;
  file.definition = loaded.definition;
}

void Inventory::recall(File& file, const std::string& origin, const std::vector<persistence::TriggerRow>& rows) {
  const auto row = std::ranges::find(rows, origin, [](const auto& each) { return each.description.origin; });
  if (row == rows.end()) return;
  if (!file.definition) {
    file.short_name = row->description.name;
    file.former_address = row->description.address;
  } else if (file.definition->name == row->description.name) {
    file.rank = 0;
  }
}

void Inventory::scan(const fs::path& folder) {
  std::map<std::string, std::pair<fs::path, std::string>> found;
  std::error_code error;
  for (fs::directory_iterator each(folder, error); !error && each != fs::directory_iterator(); each.increment(error)) {
    struct stat status{};
    if (!is_candidate(each->path()) || ::stat(each->path().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    found[origin_of(each->path())] = {each->path(), fmt::format("{} {} {} {}", status.st_ino, status.st_size,
                                                                status.st_ctim.tv_sec, status.st_ctim.tv_nsec)};
  }
  const std::string failure = error ? error.message() : "";
  if (std::exchange(folders_.at(folder), failure) != failure && error) {
    core_.log(LogLevel::error,
              fmt::format("cannot read {}, so its triggers stay as they are: {}", folder.string(), failure));
  }
  if (error) return;
  // Some editors save a file by deleting it first.
  const auto now = std::chrono::steady_clock::now();
  std::erase_if(watched_, [&](const auto& each) {
    return fs::path(each.first).remove_filename() == origin_of(folder) && !found.contains(each.first) &&
           now - each.second.last_seen > std::chrono::seconds(1);
  });
  const bool has_new = std::ranges::any_of(found, [&](const auto& each) { return !watched_.contains(each.first); });
  const auto rows = has_new ? persistence::TriggerStore(core_.database).all() : std::vector<persistence::TriggerRow>();
  for (const auto& [origin, seen] : found) {
    const auto& [path, signature] = seen;
    const bool is_new = !watched_.contains(origin);
    File& file = watched_[origin];
    file.last_seen = now;
    if (std::exchange(file.signature, signature) == signature) continue;
    if (is_new) file.short_name = storable(path.filename().string(), 200);
    const Loaded loaded = load_file(loader_, path);
    for (const Problem& each : loaded.problems) {
      core_.log(each.severity == Problem::Severity::error ? LogLevel::error : LogLevel::warning, each.to_string());
    }
    update(file, loaded);
    if (is_new) recall(file, origin, rows);
  }
}

void Inventory::read_deployments() {
  const std::uint64_t stamp = core_.database.locks().catalog_stamp();
  if (catalog_stamp_ == stamp) return;
  // The stamp changes before a deployment commits, so one that is under way is waited for.
  const auto lock = core_.database.locks().acquire(persistence::Locks::catalog);
  std::map<std::string, File> now_deployed;
  for (const auto& [name, deployment, resource] : persistence::TriggerStore(core_.database).deployed()) {
    const std::string origin = fmt::format("{}{} {}", from_deployment, deployment, resource);
    const auto known = deployed_.find(origin);
    File& file = now_deployed[origin] = known != deployed_.end() ? known->second : File{.short_name = name};
    if (known == deployed_.end())
      update(file, loader_.load({resource, core_.catalog.resource(deployment, resource).value_or("")},
                                std::filesystem::current_path(), definitions::xml::Age::deployed));
  }
  deployed_ = std::move(now_deployed);
  catalog_stamp_ = stamp;
}

std::map<std::string, Entry> Inventory::refresh() {
  const std::lock_guard lock(mutex_);
  for (const auto& each : folders_) scan(each.first);
  read_deployments();

  std::map<std::string, Entry> entries;
  for (const auto& [name, definition] : installed_) entries.emplace(name, entry_of(definition, "program", ""));
  std::vector<Entry> broken;
  for (const auto* files : {&watched_, &deployed_}) {
    std::multimap<std::int64_t, const std::pair<const std::string, File>*> by_rank;
    for (const auto& each : *files) by_rank.emplace(each.second.rank, &each);
    for (const auto& ranked : by_rank) {
      const auto& [origin, file] = *ranked.second;
      if (!file.definition) {
        broken.push_back(
            {{.name = file.short_name, .origin = origin, .address = file.former_address, .file_error = file.error}});
        continue;
      }
      const auto [holder, is_new] =
          entries.emplace(file.definition->name, entry_of(file.definition, origin, file.error));
      if (is_new) continue;
      broken.push_back(
          {{.name = files == &watched_ ? storable(fs::path(origin).filename().string(), 200) : storable(origin, 200),
            .origin = origin,
            .file_error = fmt::format("the name '{}' is taken by the trigger from {}", holder->first,
                                      holder->second.description.origin)}});
    }
  }
  for (const Entry& entry : broken) entries.emplace(entry.description.name, entry);
  return entries;
}

bool Inventory::covers(const std::string& origin) {
  if (!origin.starts_with(from_file)) return origin.starts_with(from_deployment);
  const std::lock_guard lock(mutex_);
  return folders_.contains(fs::path(origin.substr(from_file.size())).remove_filename());
}

std::shared_ptr<const Definition> Inventory::definition_of(const persistence::TriggerRow& row) {
  const auto& [name, kind, version, target, origin, address, file_error] = row.description;
  const auto entries = refresh();
  const auto own = entries.find(name);
  if (own != entries.end() && own->second.definition &&
      (own->second.description.origin == origin || !origin.starts_with(from_file))) {
    return own->second.definition;
  }
  std::string obstacle = own != entries.end() ? own->second.description.file_error : "another program has installed it";
  if (origin.starts_with(from_file)) {
    const Loaded loaded = load_file(loader_, origin.substr(from_file.size()));
    if (loaded.definition && loaded.definition->name == name) return loaded.definition;
    obstacle = !loaded.definition   ? loaded.errors()
               : file_error.empty() ? "its file now has another trigger"
                                    : file_error;
  }
  throw Conflict(fmt::format("this program cannot load the start trigger '{}': {}", name, obstacle));
}

}  // namespace sluice::runtime::triggers
