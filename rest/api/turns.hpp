#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <string>

namespace sluice::rest {

/// Lets threads with the same key through one at a time. A line exists only while someone is in it.
class Turns {
  struct Line {
    std::mutex front;
    std::size_t length = 0;
  };

 public:
  class Turn {
   public:
    /// Waits for those ahead. Throws a Refusal with 429 if the line is full.
    Turn(Turns& turns, const std::string& key);
    ~Turn();
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    bool has_waited() const { return has_waited_; }

   private:
    Turns& turns_;
    std::map<std::string, Line>::iterator line_;
    bool has_waited_ = false;
  };

  explicit Turns(std::size_t longest_line) : longest_line_(longest_line) {}

 private:
  std::size_t longest_line_;
  std::mutex mutex_;
  std::map<std::string, Line> lines_;
};

}  // namespace sluice::rest
