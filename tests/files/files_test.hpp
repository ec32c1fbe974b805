#pragma once

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "trigger_test.hpp"

namespace sluice::test {

/// While it lives, this thread and those that it starts obey permissions and ownership, even as root.
class OrdinaryUser {
 public:
  OrdinaryUser() {
    ::syscall(SYS_capget, &header_, before_.data());
    auto fewer = before_;
    fewer[0].effective &= ~((1U << CAP_DAC_OVERRIDE) | (1U << CAP_DAC_READ_SEARCH) | (1U << CAP_LEASE));
    ::syscall(SYS_capset, &header_, fewer.data());
  }
  ~OrdinaryUser() { ::syscall(SYS_capset, &header_, before_.data()); }

 private:
  __user_cap_header_struct header_{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> before_{};
};

class Files : public TriggerTest {
 protected:
  Files() { fs::create_directory(in_); }

  std::string xml(const std::string& settings = {}, const std::string& settle = "PT0.02S") const {
    return trigger_xml("file",
                       fmt::format("<rootdir>{}</rootdir><settle>{}</settle>{}", in_.native(), settle, settings));
  }
  /// Returns once the trigger has dealt with all that came before. Files start oldest first, but one marker could have
  /// the same time as the file before it.
  void pass_marker() {
    for (int round = 0; round < 2; ++round) {
      const std::string name = fmt::format("marker{}", ++markers_);
      put(in_ / name, "");
      ASSERT_TRUE(eventually([&] { return triggers().requests().where("label", name).count() == 1; }));
    }
  }
  /// All but the markers.
  Words files_so_far() {
    pass_marker();
    Words files = await_files(0);
    std::erase_if(files, [](const std::string& file) { return file.starts_with("marker"); });
    return files;
  }

  OrdinaryUser user_;
  fs::path in_ = folder_ / "in";
  int markers_ = 0;
};

}  // namespace sluice::test
