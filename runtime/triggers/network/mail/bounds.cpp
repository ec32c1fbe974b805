// GMime takes about a kilobyte for each part and header, and some 40 bytes for each byte of a header's parameters. In
// an address header it recurses for each "group:", and may read to the end again after each comma.
#include "runtime/triggers/network/mail/bounds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <sluice/error.hpp>
#include <utility>

#include "definitions/values/text.hpp"

namespace sluice::runtime::triggers::mail {
namespace {

namespace text = definitions::text;

struct Allowance {
  std::size_t most;
  /// It may have a place for `most`.
  const char* refusal;
  std::size_t used = 0;

  void take(std::size_t amount) {
    used += amount;
    if (used > most) throw InvalidArgument(fmt::format(fmt::runtime(refusal), most));
  }
};

bool mentions(std::string_view line, std::string_view word) {
  return !std::ranges::search(line, word, {}, text::lower).empty();
}

/// It knows no boundaries, so it takes each line that starts with two dashes for one. That can only count too much.
class Survey {
 public:
  void add(std::string_view line) {
    if (line.starts_with("--")) begin_head(has_digest_);
    if (!is_in_head_) return;
    if (line == "\n" || line == "\r\n") return end_head();
    if (!name_ || (line.front() != ' ' && line.front() != '\t')) begin_header(line);
    if (!name_) return;
    header_bytes_.take(line.size());
    if (is("Content-Type")) {
      holds_mail_ = holds_mail_ || mentions(line, "message");
      has_digest_ = has_digest_ || mentions(line, "digest");
    }
    if (std::ranges::none_of(address_headers, [&](const char* name) { return is(name); })) return;
    address_bytes_.take(line.size());
    colons_.take(std::ranges::count(line, ':'));
    commas_.take(std::ranges::count(line, ','));
  }

 private:
  bool is(std::string_view name) const { return text::same_letters(*name_, name); }

  void begin_head(bool holds_mail) {
    is_in_head_ = true;
    holds_mail_ = holds_mail_ || holds_mail;
  }

  void end_head() {
    items_.take(1);
    is_in_head_ = std::exchange(holds_mail_, false);
    name_.reset();
  }

  void begin_header(std::string_view line) {
    const std::size_t colon = line.find(':');
    name_ = text::trim(line.substr(0, colon));
    if (colon == std::string_view::npos || name_->find(' ') != std::string_view::npos) return name_.reset();
    items_.take(1);
    colons_.used = 0;
  }

  bool is_in_head_ = true;
  /// The content of the part is a mail, so it starts with a head of its own.
  bool holds_mail_ = false;
  /// The parts of a digest are mails without saying so.
  bool has_digest_ = false;
  /// Nothing in a line that is no header.
  std::optional<std::string_view> name_;

  Allowance items_{100'000, "it has more than {} parts and headers"};
  Allowance header_bytes_{std::size_t{4} << 20U, "its headers are larger than 4 MiB"};
  Allowance address_bytes_{std::size_t{256} << 10U, "its address headers are larger than 256 KiB"};
  Allowance commas_{10'000, "it has more than {} addresses"};
  Allowance colons_{1000, "an address header has more than {} groups"};
};

}  // namespace

void check_bounds(std::string_view content) {
  for (Survey survey; !content.empty();) {
    const std::string_view line = content.substr(0, std::min(content.find('\n'), content.size()) + 1);
    content.remove_prefix(line.size());
    survey.add(line);
  }
}

}  // namespace sluice::runtime::triggers::mail
