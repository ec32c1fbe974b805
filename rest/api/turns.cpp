#include "rest/api/turns.hpp"

#include "rest/http/message.hpp"

namespace sluice::rest {

Turns::Turn::Turn(Turns& turns, const std::string& key) : turns_(turns) {
  {
    const std::lock_guard lock(turns_.mutex_);
    line_ = turns_.lines_.try_emplace(key).first;
    if (line_->second.length >= turns_.longest_line_) {
      throw http::Refusal(429, "too many logins are waiting to be checked; try again later");
    }
    has_waited_ = line_->second.length++ > 0;
  }
  line_->second.front.lock();
}

Turns::Turn::~Turn() {
  line_->second.front.unlock();
  const std::lock_guard lock(turns_.mutex_);
  if (--line_->second.length == 0) turns_.lines_.erase(line_);
}

}  // namespace sluice::rest
