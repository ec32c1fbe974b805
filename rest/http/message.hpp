// Requests and replies, free of the HTTP library's types.
#pragma once

#include <cstdint>
#include <functional>
#include <sluice/error.hpp>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sluice::rest::http {

/// A request that is turned away with a status of its own.
struct Refusal : Error {
  Refusal(int code, const std::string& message) : Error(message), status(code) {}
  int status;
};

inline Refusal stopping() { return {503, "the server is stopping; send the request again later"}; }

enum class Caller : std::uint8_t { anonymous, logged_in };

struct FormPart {
  std::string name;
  /// Empty for a plain field.
  std::string file_name;
  std::string content;
};

/// A request whose head has arrived. Its body is read only when asked for, once, and may throw Refusal.
class Request {
 public:
  virtual ~Request() = default;

  virtual std::string_view method() const = 0;
  /// The path and the query, still encoded.
  virtual std::string_view target() const = 0;
  /// Empty if it is absent. Of several with one name, the last, which is the one that a proxy adds.
  virtual std::string_view header(const std::string& name) const = 0;
  /// The address that the connection comes from, in digits.
  virtual std::string_view peer() const = 0;

  /// Counts the request as work in progress, and sets the limits of its body. Throws Refusal if the server is full.
  virtual void begin_work(Caller caller) = 0;

  /// True for multipart/form-data.
  virtual bool is_form() const = 0;
  virtual std::string read_body() = 0;
  virtual std::vector<FormPart> read_form() = 0;

  /// Says that the answer may now be long in coming, with no work being done. Throws Refusal if too many wait already.
  /// The token asks the wait to end, when the server stops or the caller hangs up.
  virtual std::stop_token begin_long_poll() = 0;
  /// False once the caller has hung up.
  virtual bool is_connected() = 0;
};

struct Response {
  int status = 200;
  std::string body;
  std::string_view media_type;
  std::vector<std::pair<std::string, std::string>> headers;
  /// What went wrong inside the server. It is logged, not sent.
  std::string fault;
};

using Application = std::function<Response(Request&)>;

inline constexpr std::string_view json_media_type = "application/json";

/// Flowable's error body: a fixed label for the status, and the cause.
Response error_response(int status, std::string_view cause);

/// An error as a whole HTTP message that announces the connection's end, for when there is no request to answer.
std::string last_words(const Refusal& refusal);

/// Sends `last_words` on a plain socket without waiting for the client, and ends the output.
void turn_away(int socket, const Refusal& refusal);

/// True if they differ at most in the case of ASCII letters.
bool equal_ignoring_case(std::string_view a, std::string_view b);

}  // namespace sluice::rest::http
