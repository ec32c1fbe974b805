// All that a client sends on one connection, which is a pair of sockets. The server must split it into the same
// requests as a strict proxy would, answer each once, and give back what it has taken.
#include <pthread.h>
#include <sys/socket.h>

#include <future>

#include "rest/http/protocol.hpp"
#include "rest/http/url.hpp"
#include "targets/checks.hpp"
#include "targets/framing.hpp"
#include "targets/targets.hpp"

namespace sluice::fuzz {
namespace {

using namespace rest;
using namespace rest::http;

/// It fits in a socket's buffer, so the client needs no thread.
constexpr std::size_t longest_input = 32768;
/// Less than this cannot need more stack than any thread has.
constexpr std::size_t short_input = 1000;

/// What the application was given.
struct Seen {
  std::string method, target;
  bool has_read = false;
  /// Not of a form.
  std::optional<std::string> body;
};

class Session {
 public:
  explicit Session(std::string_view input) {
    std::array<int, 2> ends{};
    require(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends.data()) == 0,
            "there are sockets");
    client_ = Descriptor(ends[0]);
    Descriptor server(ends[1]);
    require(::send(client_.get(), input.data(), input.size(), 0) == std::ssize(input), "the input fits the socket");
    ::shutdown(client_.get(), SHUT_WR);
    Connection connection(std::move(server), nullptr, -1, capacity.limits);
    Protocol([this](Request& request) { return answer(request); }, capacity).serve(connection);
    receive();
  }

  Capacity capacity{{.head_bytes = 10'000, .body_bytes = 2000, .callback_body_bytes = 100}};
  std::vector<Seen> seen;
  std::string output;

 private:
  /// Under /skip it leaves the body unread, as a refusal would.
  Response answer(Request& request) {
    receive();
    const std::string_view target = request.target();
    Seen& noted = seen.emplace_back(Seen{std::string(request.method()), std::string(target)});
    request.begin_work(target.starts_with("/callback") ? Caller::anonymous : Caller::logged_in);
    try {
      const std::string_view path = target.substr(0, target.find('?'));
      parse_path(path);
      parse_query(target.substr(path.size()));
    } catch (const InvalidArgument& error) {
      return error_response(400, error.what());
    }
    if (target.starts_with("/skip") || (noted.method != "POST" && noted.method != "PUT")) return {.status = 204};
    if (request.is_form()) {
      request.read_form();
    } else {
      noted.body = request.read_body();
    }
    noted.has_read = true;
    return {.body = "{}", .media_type = json_media_type};
  }

  void receive() {
    std::array<char, 1024> buffer{};
    for (ssize_t count = 0; (count = ::recv(client_.get(), buffer.data(), buffer.size(), 0)) > 0;) {
      output.append(buffer.data(), static_cast<std::size_t>(count));
    }
  }

  Descriptor client_;
};

void check_requests(std::string_view input, const std::vector<Seen>& seen) {
  for (const Seen& request : seen) {
    const auto head = take_head(input);
    require(head.has_value(), "only a well-formed head is served", request.target);
    require(head->first_line.starts_with(request.method) && head->first_line.contains(request.target),
            "a request starts where the last one ended", request.target);
    const auto body = take_body(*head, input);
    require(body || (!request.has_read && &request == &seen.back()), "a doubtful body ends the connection",
            request.target);
    require(!request.body || request.body == body, "a body is read as it was sent", request.target);
  }
}

void check_replies(std::string_view output, const std::vector<Seen>& seen) {
  std::size_t replies = 0;
  while (!output.empty()) {
    const auto head = take_head(output);
    require(head && head->first_line.starts_with("HTTP/1.1 "), "a reply is well-formed", output);
    const std::string_view status = head->first_line.substr(9, 3);
    require(status < "500", "a client's mistake is no fault of the server", head->first_line);
    if (status == "100") continue;
    const bool is_last = head->all("connection") == std::vector<std::string_view>{"close"};
    const bool was_seen = replies++ < seen.size();
    require(was_seen || (is_last && status >= "400"), "a refused head ends the connection", head->first_line);
    // The reply to a HEAD has no body.
    if (was_seen ? seen[replies - 1].method != "HEAD" : !output.empty()) {
      const auto body = take_body(*head, output);
      require(body.has_value(), "a reply has the length that it states", head->first_line);
      require(status < "400" || !Json::parse(*body)["exception"].text().empty(), "a refusal gives its cause");
    }
    require(!is_last || output.empty(), "nothing follows the last reply", output);
  }
  require(replies >= seen.size(), "each request is answered");
}

void check_session(std::string_view input) {
  const Session session(input);
  check_requests(input, session.seen);
  check_replies(session.output, session.seen);
  const Capacity& capacity = session.capacity;
  require(capacity.requests.used() + capacity.bodies.used() + capacity.anonymous_bodies.used() == 0,
          "a closed connection holds nothing");
}

void run_with_server_stack(std::packaged_task<void()> task) {
  const auto run = [](void* given) -> void* {
    (*static_cast<decltype(task)*>(given))();
    return nullptr;
  };
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, Protocol::stack_size);
  pthread_t thread{};
  const int error = ::pthread_create(&thread, &attributes, run, &task);
  ::pthread_attr_destroy(&attributes);
  require(error == 0, "there is a thread");
  ::pthread_join(thread, nullptr);
  task.get_future().get();
}

}  // namespace

void fuzz_http(std::string_view input) {
  if (input.size() < short_input) return check_session(input);
  run_with_server_stack(std::packaged_task<void()>([&] { check_session(input.substr(0, longest_input)); }));
}

}  // namespace sluice::fuzz
