#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sluice/server.hpp>
#include <system_error>

namespace sluice::rest {
namespace {

[[noreturn]] void fail(std::string_view verb, const std::filesystem::path& file, int error) {
  throw InvalidArgument(
      fmt::format("cannot {} the password file {}: {}", verb, file.string(), std::generic_category().message(error)));
}

/// The file appears whole or not at all, and of two servers that start together the first one's password stands.
void create(const std::filesystem::path& file) {
  const std::string line = Accounts::random_password() + "\n";
  std::string draft = file.string() + ".XXXXXX";
  const Descriptor out(::mkostemp(draft.data(), O_CLOEXEC));  // with mode 0600
  if (out.get() < 0) fail("create", file, errno);
  const bool stored = ::write(out.get(), line.data(), line.size()) == std::ssize(line) && ::fsync(out.get()) == 0 &&
                      (::link(draft.c_str(), file.c_str()) == 0 || errno == EEXIST);
  const int error = errno;
  ::unlink(draft.c_str());
  if (!stored) fail("write", file, error);
}

}  // namespace

std::string stored_password(const std::filesystem::path& file) {
  if (::access(file.c_str(), F_OK) != 0) create(file);
  struct stat status{};
  std::ifstream in(file);
  if (!in || ::stat(file.c_str(), &status) != 0) fail("read", file, errno);
  if ((status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    throw InvalidArgument(fmt::format("the password file {} is open to other users; give it mode 600", file.string()));
  }
  std::string password;
  std::getline(in, password);
  if (password.ends_with('\r')) password.pop_back();
  if (password.empty()) {
    throw InvalidArgument(
        fmt::format("the password file {} is empty; write a password in it, or delete it", file.string()));
  }
  return password;
}

}  // namespace sluice::rest
