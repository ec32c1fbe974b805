// The only file that knows cpp-httplib, whose `process_request` and `Stream` differ between versions. The library
// finds a request's head and writes the reply. Its sockets, threads, limits, routes and readers of bodies are not used.
// Nor is its copy of the headers, in which it decodes percent signs and skips the lines that it cannot read.
#include "rest/http/protocol.hpp"

#include <fmt/core.h>
#include <httplib.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <limits>
#include <optional>

#include "rest/http/content.hpp"
#include "rest/http/fields.hpp"
#include "rest/http/form.hpp"

namespace sluice::rest::http {
namespace {

class Stream final : public httplib::Stream {
 public:
  explicit Stream(Connection& connection) : connection_(connection) {}

  bool is_readable() const override { return true; }
  // Version 0.11 asks for the first of these, and 0.43 for the others.
  bool is_writable() const { return true; }  // NOLINT(modernize-use-override)
  bool wait_readable() const { return true; }
  bool wait_writable() const { return true; }
  time_t duration() const { return 0; }
  ssize_t read(char* into, std::size_t size) override {
    const ssize_t count = connection_.read(into, size);
    if (!is_in_head_ || count <= 0) return count;
    head_.append(into, count);
    // The library refuses a query with a question mark in it, and need not take the query apart.
    std::replace(into, into + count, '?', '/');
    return count;
  }
  ssize_t write(const char* bytes, std::size_t size) override {
    return connection_.write({bytes, size}) ? static_cast<ssize_t>(size) : -1;
  }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return connection_.descriptor(); }

  /// All that has been read, as it was sent.
  std::string_view end_head() {
    is_in_head_ = false;
    return head_;
  }

 private:
  Connection& connection_;
  std::string head_;
  bool is_in_head_ = true;
};

/// One request and its reply.
class Exchange final : public Request {
 public:
  Exchange(Connection& connection, Capacity& capacity) : connection_(connection), capacity_(capacity) {}

  std::string_view method() const override { return head_->method; }
  std::string_view target() const override { return target_; }
  std::string_view header(const std::string& name) const override { return fields_.last(name); }
  std::string_view peer() const override { return connection_.peer(); }
  void begin_work(Caller caller) override { admission_.begin_work(caller); }
  std::stop_token begin_long_poll() override { return admission_.begin_long_poll(connection_.descriptor()); }
  bool is_connected() override { return !connection_.has_hung_up(); }
  bool is_form() const override {
    return equal_ignoring_case(without_parameters(header("Content-Type")), "multipart/form-data");
  }

  std::string read_body() override {
    if (is_form()) throw Refusal(415, "this call takes JSON, not a multipart form");
    return read_content(true);
  }

  std::vector<FormPart> read_form() override {
    if (!is_form()) throw Refusal(400, "send the file as multipart/form-data, as `curl -F file=@NAME` does");
    const std::string body = read_content(false);
    return body.empty() ? std::vector<FormPart>() : parse_form(header("Content-Type"), body);
  }

  /// Takes from a parsed head whatever the library would act on by itself. `sent` must outlive this.
  void prepare(httplib::Request& head, std::string_view sent) {
    head_ = &head;
    head.ranges.clear();
    head.headers.clear();
    const std::size_t method_end = sent.find(head.method) + head.method.size();
    target_ = sent.substr(sent.find_first_not_of(" \t", method_end), head.target.size());
    const std::string_view line = sent.substr(0, sent.find('\n') - 1);
    sent.remove_prefix(line.size() + 2);
    try {
      if (has_control(line)) throw Refusal(400, "the URL holds a control character; write it with a percent sign");
      fields_ = Fields(sent.substr(0, sent.size() - 2));
      read_framing();
    } catch (const Refusal& refusal) {
      ++capacity_.turned_away;
      bad_framing_ = refusal;
      body_unread_ = true;
    }
  }

  void answer(const Application& application, httplib::Response& out) {
    Response response = respond(application);
    // A client that is slow to read its reply is no work either.
    admission_.pause_work();
    out.status = response.status;
    out.body = std::move(response.body);
    if (!response.media_type.empty()) out.headers.emplace("Content-Type", response.media_type);
    for (auto& line : response.headers) out.headers.insert(std::move(line));
    // An unread body would be taken for the next request.
    keep_alive_ = !body_unread_ && head_->version == "HTTP/1.1" &&
                  !equal_ignoring_case(header("Connection"), "close") && !capacity_.long_polls.is_closed();
    // Later versions of the library would read on to the end of the body before the reply leaves.
    head_->headers = {{"Content-Length", "0"}};
    if (!keep_alive_) head_->headers.emplace("Connection", "close");
  }

  bool has_head() const { return head_ != nullptr; }
  bool keep_alive() const { return keep_alive_; }
  void note_status(int status) { library_status_ = status; }

  /// Why the head, of which `sent` has been read, could not be parsed.
  Refusal bad_head(std::string_view sent) const {
    const bool over_budget = connection_.fault() == Connection::Fault::over_budget;
    constexpr std::size_t longest_line = 8192;
    const bool has_long_line = std::min(sent.find('\n'), sent.size()) > longest_line;
    if (library_status_ == 414 || has_long_line || (over_budget && library_status_ == 0)) {
      return {414, "the URL is longer than 8 KB; send long filters in the body of a POST to query/"};
    }
    if (over_budget) return {431, fmt::format("the headers are larger than {} bytes", limits_.head_bytes)};
    if (library_status_ == 416) return {416, "the Range header is malformed; leave it out, as replies are sent whole"};
    // Later versions of the library take no more than this.
    constexpr int most_headers = 100;
    if (std::ranges::count(sent, '\n') > most_headers + 1 && connection_.fault() == Connection::Fault::none) {
      return {431, fmt::format("send at most {} headers", most_headers)};
    }
    return cut_short("the request line or a header is malformed, or longer than 8 KB");
  }

 private:
  Response respond(const Application& application) {
    if (bad_framing_) return error_response(bad_framing_->status, bad_framing_->what());
    try {
      return application(*this);
    } catch (const Refusal& refusal) {
      return error_response(refusal.status, refusal.what());
    } catch (...) {
      // The library would put the exception's text in a header.
      return error_response(500, "the request failed unexpectedly");
    }
  }

  /// Refuses what a proxy and this server could split into requests in different ways, or what would be inflated.
  void read_framing() {
    const std::size_t lengths = fields_.count("Content-Length");
    const std::size_t encodings = fields_.count("Transfer-Encoding");
    if (lengths + encodings > 1) {
      throw Refusal(400, "send one Content-Length or one Transfer-Encoding, not both and not twice");
    }
    chunked_ = encodings > 0;
    if (chunked_ && !equal_ignoring_case(fields_.last("Transfer-Encoding"), "chunked")) {
      throw Refusal(400, "the only Transfer-Encoding is 'chunked'");
    }
    if (!fields_.last("Content-Encoding").empty())
      throw Refusal(415, "send the body as it is, with no Content-Encoding");
    if (lengths > 0) {
      const std::string_view text = fields_.last("Content-Length");
      const auto [end, error] = std::from_chars(text.begin(), text.end(), length_);
      if (text.empty() || end != text.end()) throw Refusal(400, "Content-Length is not a number");
      if (error != std::errc() || length_ > limits_.body_bytes) throw too_large();
    }
    body_unread_ = chunked_ || length_ > 0;
  }

  std::string read_content(bool is_json) {
    std::string body;
    if (!body_unread_ || (method() != "POST" && method() != "PUT")) return body;
    if (length_ > admission_.body_limit()) throw too_large();
    admission_.pause_work();
    // The go-ahead is sent only when the body is wanted, so a refused client need not upload it.
    const bool expects_continue = equal_ignoring_case(header("Expect"), "100-continue") && head_->version == "HTTP/1.1";
    if (expects_continue && connection_.write("HTTP/1.1 100 Continue\r\n\r\n")) connection_.flush();
    connection_.allow(limits_.head_bytes);
    const Receiver receive = [&](std::string_view bytes) { return take(body, bytes, is_json); };
    end_body(chunked_ ? read_chunks(connection_, receive) : read_exactly(connection_, length_, receive));
    return body;
  }

  bool take(std::string& into, std::string_view bytes, bool is_json) {
    received_ += bytes.size();
    if (received_ > admission_.body_limit()) return false;
    has_room_ = admission_.take_body(bytes, is_json);
    if (!has_room_) return false;
    into += bytes;
    // Only content renews the budget, which bounds the lines between chunks.
    connection_.allow(limits_.head_bytes);
    return true;
  }

  void end_body(bool complete) {
    if (received_ > admission_.body_limit()) throw too_large();
    if (!has_room_) throw Refusal(503, "the server has too many large bodies in hand; try again later");
    if (!complete) throw cut_short("the body is cut short, or its chunks are malformed");
    body_unread_ = false;
    admission_.resume_work();
  }

  Refusal too_large() const { return {413, fmt::format("the body is larger than {} bytes", admission_.body_limit())}; }

  Refusal cut_short(const std::string& otherwise) const {
    switch (connection_.fault()) {
      case Connection::Fault::timed_out:
        return {408, fmt::format("the request did not arrive within {} ms", limits_.transfer_timeout.count())};
      case Connection::Fault::stopping:
        return stopping();
      default:
        return {400, otherwise};
    }
  }

  Connection& connection_;
  Capacity& capacity_;
  const Limits& limits_ = capacity_.limits;
  Admission admission_{capacity_};
  httplib::Request* head_ = nullptr;
  std::string_view target_;
  Fields fields_;
  std::optional<Refusal> bad_framing_;
  std::size_t length_ = 0;
  std::size_t received_ = 0;
  int library_status_ = 0;
  bool chunked_ = false;
  bool has_room_ = true;
  bool body_unread_ = false;
  bool keep_alive_ = false;
};

/// The library's handlers are shared by all connections, and it passes them nothing of ours.
thread_local Exchange* current = nullptr;

}  // namespace

class Protocol::Library : public httplib::Server {
 public:
  Library(Application application, Capacity& capacity) : application_(std::move(application)), capacity_(capacity) {
    // These two only fill the Keep-Alive header.
    set_keep_alive_timeout(std::chrono::floor<std::chrono::seconds>(capacity.limits.idle_timeout).count());
    set_keep_alive_max_count(std::numeric_limits<int>::max());
    set_payload_max_length(std::numeric_limits<std::size_t>::max());

    set_pre_routing_handler([this](const httplib::Request&, httplib::Response& out) {
      current->answer(application_, out);
      return HandlerResponse::Handled;
    });
    set_error_handler(HandlerWithResponse([](const httplib::Request&, httplib::Response& out) {
      current->note_status(out.status);
      return HandlerResponse::Unhandled;
    }));
  }

  /// False if it was the connection's last.
  bool answer_request(Connection& connection) {
    Stream stream(connection);
    Exchange exchange(connection, capacity_);
    current = &exchange;
    const bool written = process(stream, [&](httplib::Request& head) { exchange.prepare(head, stream.end_head()); });
    current = nullptr;
    if (!exchange.has_head()) {
      // The library's own refusal gives no cause, and offers to keep the connection.
      ++capacity_.turned_away;
      connection.discard_output();
      connection.write(last_words(exchange.bad_head(stream.end_head())));
    }
    return connection.flush() && written && exchange.keep_alive();
  }

 private:
  /// Later versions also take the addresses of both ends, which nothing here reads.
  bool process(Stream& stream, const auto& prepare) {
    bool closed = false;
    if constexpr (requires { process_request(stream, false, closed, prepare); }) {
      return process_request(stream, false, closed, prepare);
    } else {
      return process_request(stream, "", 0, "", 0, false, closed, prepare);
    }
  }

  Application application_;
  Capacity& capacity_;
};

Protocol::Protocol(Application application, Capacity& capacity) {
  // The library's constructor has the whole program ignore SIGPIPE, which our sockets do not need.
  struct sigaction before{};
  ::sigaction(SIGPIPE, nullptr, &before);
  library_ = std::make_unique<Library>(std::move(application), capacity);
  ::sigaction(SIGPIPE, &before, nullptr);
}

Protocol::~Protocol() = default;

void Protocol::serve(Connection& connection) {
  while (connection.await_request()) {
    if (!library_->answer_request(connection)) {
      connection.linger();
      return;
    }
  }
}

}  // namespace sluice::rest::http
