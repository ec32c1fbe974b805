#include "disk.hpp"

#include <sqlite3.h>

#include <cerrno>
#include <fstream>
#include <utility>

#include "read_file.hpp"

namespace sluice::test {
namespace {

namespace fs = std::filesystem;
using Call = Injector::Call;
using Verdict = Injector::Verdict;

std::mutex disks_mutex;
std::map<fs::path, Disk*> disks;

sqlite3_vfs& real_vfs() {
  static sqlite3_vfs& vfs = *sqlite3_vfs_find("unix");
  return vfs;
}

/// The real VFS's file follows it in memory.
struct OpenFile {
  sqlite3_file base;
  Disk* disk;
  /// SQLite keeps it until the file is closed.
  const char* path;
  bool syncs_folder;

  sqlite3_file* real() { return reinterpret_cast<sqlite3_file*>(this + 1); }
  static OpenFile& of(sqlite3_file* file) { return *reinterpret_cast<OpenFile*>(file); }
};

/// Makes a call as the injector says, and fails as the real VFS does: with this code, and the cause in errno.
template <class Effect>
int judged(Disk& disk, Call call, int failure, Effect effect) {
  const Verdict verdict = disk.injector().judge(call);
  if (verdict == Verdict::passes) return effect(verdict);
  if (verdict != Verdict::fails) effect(verdict);
  errno = verdict == Verdict::finds_no_room ? ENOSPC : EIO;
  return verdict == Verdict::finds_no_room ? SQLITE_FULL : failure;
}

template <auto Method, class... Arguments>
auto passed_on(sqlite3_file* file, Arguments... arguments) {
  sqlite3_file* real = OpenFile::of(file).real();
  return (real->pMethods->*Method)(real, arguments...);
}

template <auto Method, int Failure, class... Arguments>
int fallible(sqlite3_file* file, Arguments... arguments) {
  return judged(*OpenFile::of(file).disk, Call::read, Failure,
                [&](Verdict) { return passed_on<Method>(file, arguments...); });
}

int write(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
  const OpenFile& open = OpenFile::of(file);
  return judged(*open.disk, Call::growth, SQLITE_IOERR_WRITE, [&](Verdict verdict) {
    const int fits = verdict == Verdict::finds_no_room ? (size + 1) / 2 : size;
    open.disk->note_write(open.path, offset, {static_cast<const char*>(data), static_cast<std::size_t>(fits)});
    return passed_on<&sqlite3_io_methods::xWrite>(file, data, fits, offset);
  });
}

int truncate(sqlite3_file* file, sqlite3_int64 size) {
  const OpenFile& open = OpenFile::of(file);
  return judged(*open.disk, Call::change, SQLITE_IOERR_TRUNCATE, [&](Verdict) {
    open.disk->note_truncation(open.path, size);
    return passed_on<&sqlite3_io_methods::xTruncate>(file, size);
  });
}

int sync(sqlite3_file* file, int /*flags*/) {
  OpenFile& open = OpenFile::of(file);
  return judged(*open.disk, Call::change, SQLITE_IOERR_FSYNC, [&](Verdict) {
    open.disk->note_sync(open.path, std::exchange(open.syncs_folder, false));
    return SQLITE_OK;
  });
}

/// Each statement takes one of these locks, so that also one which finds its pages in the cache can fail.
int lock_log(sqlite3_file* file, int first, int count, int flags) {
  if ((flags & SQLITE_SHM_UNLOCK) != 0) return passed_on<&sqlite3_io_methods::xShmLock>(file, first, count, flags);
  return fallible<&sqlite3_io_methods::xShmLock, SQLITE_IOERR_SHMLOCK>(file, first, count, flags);
}

const sqlite3_io_methods methods{
    .iVersion = 2,
    .xClose = passed_on<&sqlite3_io_methods::xClose>,
    .xRead = fallible<&sqlite3_io_methods::xRead, SQLITE_IOERR_READ>,
    .xWrite = write,
    .xTruncate = truncate,
    .xSync = sync,
    .xFileSize = fallible<&sqlite3_io_methods::xFileSize, SQLITE_IOERR_FSTAT>,
    .xLock = fallible<&sqlite3_io_methods::xLock, SQLITE_IOERR_LOCK>,
    .xUnlock = passed_on<&sqlite3_io_methods::xUnlock>,
    .xCheckReservedLock = passed_on<&sqlite3_io_methods::xCheckReservedLock>,
    .xFileControl = passed_on<&sqlite3_io_methods::xFileControl>,
    .xSectorSize = passed_on<&sqlite3_io_methods::xSectorSize>,
    .xDeviceCharacteristics = passed_on<&sqlite3_io_methods::xDeviceCharacteristics>,
    .xShmMap = fallible<&sqlite3_io_methods::xShmMap, SQLITE_IOERR_SHMMAP>,
    .xShmLock = lock_log,
    .xShmBarrier = passed_on<&sqlite3_io_methods::xShmBarrier>,
    .xShmUnmap = passed_on<&sqlite3_io_methods::xShmUnmap>,
};

int open(sqlite3_vfs* /*ours*/, const char* path, sqlite3_file* file, int flags, int* out_flags) {
  if (path == nullptr) return real_vfs().xOpen(&real_vfs(), path, file, flags, out_flags);
  Disk* disk = &Disk::of(path);
  OpenFile& opened = OpenFile::of(file) = {{}, disk, path, (flags & SQLITE_OPEN_MAIN_DB) == 0};
  return judged(*disk, Call::read, SQLITE_CANTOPEN, [&](Verdict) {
    const int result = real_vfs().xOpen(&real_vfs(), path, opened.real(), flags, out_flags);
    if (result == SQLITE_OK) file->pMethods = &methods;
    return result;
  });
}

int remove(sqlite3_vfs* /*ours*/, const char* path, int /*syncs_folder*/) {
  Disk& disk = Disk::of(path);
  return judged(disk, Call::change, SQLITE_IOERR_DELETE, [&](Verdict) {
    disk.note_deletion(path);
    return real_vfs().xDelete(&real_vfs(), path, 0);
  });
}

/// It takes the real one's name, since Sluice gathers its writes only on top of a VFS that it knows.
const bool is_installed = []() noexcept {
  static sqlite3_vfs vfs = real_vfs();
  vfs.szOsFile += sizeof(OpenFile);
  vfs.xOpen = open;
  vfs.xDelete = remove;
  sqlite3_vfs_unregister(&real_vfs());
  return sqlite3_vfs_register(&vfs, 1) == SQLITE_OK;
}();

}  // namespace

Disk::Disk(const fs::path& folder, Injector& injector) : folder_(fs::canonical(folder)), injector_(injector) {
  if (!is_installed) throw std::runtime_error("the test's VFS cannot be installed");
  const std::lock_guard lock(disks_mutex);
  disks[folder_] = this;
}

Disk::~Disk() {
  const std::lock_guard lock(disks_mutex);
  disks.erase(folder_);
}

Disk& Disk::of(const char* path) {
  static Injector never_armed;
  static Disk elsewhere("/", never_armed);
  const std::lock_guard lock(disks_mutex);
  const auto found = disks.find(fs::path(path).parent_path());
  return found != disks.end() ? *found->second : elsewhere;
}

void Disk::watch_syncs(std::function<void()> before_sync) {
  before_sync_ = std::move(before_sync);
  for (const auto& entry : fs::directory_iterator(folder_)) {
    files_[entry.path()].synced = read_file(entry.path());
  }
}

void Disk::note(const std::string& path, Change change) {
  const std::lock_guard lock(mutex_);
  if (before_sync_) files_[path].pending.push_back(std::move(change));
}

void Disk::note_write(const std::string& path, std::int64_t offset, std::string_view bytes) {
  constexpr std::size_t sector = 512;
  for (auto at = static_cast<std::size_t>(offset); before_sync_ && !bytes.empty();) {
    const std::string_view piece = bytes.substr(0, sector - (at % sector));
    note(path, {at, std::string(piece)});
    at += piece.size();
    bytes.remove_prefix(piece.size());
  }
}

void Disk::note_truncation(const std::string& path, std::int64_t size) { note(path, {static_cast<std::size_t>(size)}); }

void Disk::note_deletion(const std::string& path) {
  const std::lock_guard lock(mutex_);
  if (auto file = files_.extract(path)) deleted_[path] = std::move(file.mapped());
}

void Disk::note_sync(const std::string& path, bool with_folder) {
  if (!before_sync_) return;
  before_sync_();
  const std::lock_guard lock(mutex_);
  files_[path] = {files_[path].with([] { return true; })};
  if (with_folder) deleted_.clear();
}

std::string Disk::File::with(const std::function<bool()>& has_arrived) const {
  std::string content = synced;
  for (const auto& [offset, bytes] : pending) {
    if (!has_arrived()) continue;
    if (bytes.empty() || content.size() < offset) content.resize(offset);
    content.replace(offset, bytes.size(), bytes);
  }
  return content;
}

void Disk::cut_power(const fs::path& target, double chance, std::mt19937& random) const {
  const auto has_arrived = [&] { return std::bernoulli_distribution(chance)(random); };
  const auto leave = [&](const fs::path& path, const File& file) {
    std::ofstream(target / path.filename()) << file.with(has_arrived);
  };
  const std::lock_guard lock(mutex_);
  for (const auto& [path, file] : files_) leave(path, file);
  for (const auto& [path, file] : deleted_) {
    if (!has_arrived()) leave(path, file);
  }
}

}  // namespace sluice::test
