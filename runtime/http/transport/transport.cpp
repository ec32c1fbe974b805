#include "transport/transport.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <system_error>
#include <utility>

#include "runtime/secrets/filler.hpp"
#include "transport/exchange.hpp"

namespace sluice::runtime::http {
namespace {

constexpr std::size_t max_idle_sessions = 128;
/// libcurl shortens this to its own next timeout.
constexpr int longest_poll_ms = 60'000;
/// libcurl refuses a timeout whose milliseconds do not fit in an int.
constexpr Duration longest_timeout = std::chrono::days(24);
constexpr const char* refused_address = "the address is link-local, which is refused unless allow_link_local is set";

/// Zero once `end` has come.
int poll_ms_until(Transfer::Clock::time_point end) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(end - Transfer::Clock::now()).count();
  return static_cast<int>(std::clamp<std::int64_t>(left, 0, longest_poll_ms));
}

/// Starting libcurl loads the TLS library's tables, which a server that never calls out need not wait for.
void start_libcurl() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) throw TransferFailed(fmt::format("libcurl cannot start: {}", curl_easy_strerror(started)));
}

}  // namespace

/// One transfer at a time. It runs under a multi handle, which holds the connection and whose wait can be interrupted.
struct Session {
  ~Session() { sockets.stop_reading(); }

  std::string origin;
  Sockets sockets;
  Exchange exchange;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{curl_multi_init(), curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
};

void check(const CallLimits& limits) {
  if (limits.timeout <= Duration::zero() || limits.connect_timeout <= Duration::zero()) {
    throw InvalidArgument("a call's timeouts must be longer than zero");
  }
}

Transport::Transport(NetworkOptions network, const Secrets& secrets, AddressRule link_local)
    : network_(std::move(network)), refuses_(std::move(link_local)) {
  network_.proxy = Filler(secrets).fill(parts_of(network_.proxy));
  if (network_.allow_link_local) refuses_ = [](const sockaddr&) { return false; };
}

Transport::~Transport() = default;

std::unique_ptr<Session> Transport::take_idle(const std::string& origin) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(idle_.rbegin(), idle_.rend(), [&](const auto& one) { return one->origin == origin; });
  if (found == idle_.rend()) return nullptr;
  auto session = std::move(*found);
  idle_.erase(std::next(found).base());
  return session;
}

std::unique_ptr<Session> Transport::take(const std::string& origin) {
  // libcurl would take a server's farewell on an idle connection for its reply to the next request.
  while (auto session = take_idle(origin)) {
    if (!session->sockets.has_input()) return session;
  }
  start_libcurl();
  auto session = std::make_unique<Session>();
  if (!session->multi || !session->easy) throw std::bad_alloc();
  session->origin = origin;
  return session;
}

void Transport::keep(std::unique_ptr<Session> session) {
  curl_easy_reset(session->easy.get());
  // Otherwise closing it would change how the whole program handles SIGPIPE for a moment.
  curl_easy_setopt(session->easy.get(), CURLOPT_NOSIGNAL, 1L);
  session->exchange = {};
  // It is closed outside the lock.
  std::unique_ptr<Session> oldest;
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(session));
  if (idle_.size() <= max_idle_sessions) return;
  oldest = std::move(idle_.front());
  idle_.erase(idle_.begin());
}

Transfer::Transfer(Transport& transport, const Url& url, const CallLimits& limits, Clock::time_point began)
    : transport_(transport), limits_(limits), session_(transport.take(url.origin)) {
  limits_.timeout = std::min(limits.timeout, longest_timeout);
  limits_.connect_timeout = std::min(limits.connect_timeout, longest_timeout);
  const Duration left = limits_.timeout - std::chrono::floor<Duration>(Clock::now() - began);
  if (left <= Duration::zero()) fail(CURLE_OPERATION_TIMEDOUT);
  Exchange& exchange = session_->exchange;
  exchange.max_body_bytes = limits.max_reply_bytes;
  set(CURLOPT_URL, url.text.c_str());
  set(CURLOPT_PROTOCOLS_STR, url.scheme.c_str());
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(left.count()));
  set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(limits_.connect_timeout.count()));
  // The other two do not cover the wait for an answer to QUIT, which would last two minutes.
  set(CURLOPT_SERVER_RESPONSE_TIMEOUT, static_cast<long>(std::chrono::ceil<std::chrono::seconds>(left).count()));
  set(CURLOPT_NOSIGNAL, 1L);
  // Otherwise giving up waits for a name lookup that is under way.
  set(CURLOPT_QUICK_EXIT, 1L);
  set(CURLOPT_WRITEFUNCTION, receive_body);
  set(CURLOPT_WRITEDATA, &exchange);
  set(CURLOPT_HEADERFUNCTION, receive_line);
  set(CURLOPT_HEADERDATA, &exchange);
  apply_network(url);
}

Transfer::~Transfer() {
  if (is_complete_) transport_.keep(std::move(session_));
}

void Transfer::apply_network(const Url& url) {
  const NetworkOptions& network = transport_.network_;
  const bool may_use_proxy = url.scheme.starts_with("http") && !network.proxy.empty();
  if (may_use_proxy && is_refused_literal(url.host, transport_.refuses_)) throw TransferFailed(refused_address);
  // Even when empty, these two keep libcurl from reading the environment's.
  set(CURLOPT_PROXY, may_use_proxy ? network.proxy.c_str() : "");
  set(CURLOPT_NOPROXY, network.no_proxy.c_str());
  session_->exchange.refuses = &transport_.refuses_;
  session_->exchange.sockets = &session_->sockets;
  set(CURLOPT_OPENSOCKETFUNCTION, open_socket);
  set(CURLOPT_OPENSOCKETDATA, &session_->exchange);
  set(CURLOPT_CLOSESOCKETFUNCTION, close_socket);
  set(CURLOPT_CLOSESOCKETDATA, &session_->sockets);
  if (network.ca_file.empty()) return;
  for (const CURLoption file : {CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO}) set(file, network.ca_file.c_str());
  for (const CURLoption folder : {CURLOPT_CAPATH, CURLOPT_PROXY_CAPATH}) set(folder, static_cast<const char*>(nullptr));
}

void Transfer::set_list(CURLoption option, const std::vector<std::string>& items) {
  List& list = session_->exchange.lists.emplace_back(nullptr, curl_slist_free_all);
  for (const std::string& item : items) {
    curl_slist* first = curl_slist_append(list.get(), item.c_str());
    if (first == nullptr) throw std::bad_alloc();
    if (!list) list.reset(first);
  }
  set(option, list.get());
}

void Transfer::upload(std::string_view content) {
  session_->exchange.unsent = content;
  set(CURLOPT_UPLOAD, 1L);
  set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(content.size()));
  set(CURLOPT_READFUNCTION, send_bytes);
  set(CURLOPT_READDATA, &session_->exchange);
}

void Transfer::sink(std::function<bool(std::string_view)> take) { session_->exchange.sink = std::move(take); }

void Transfer::last_while_bytes_come() {
  lasts_while_bytes_come_ = true;
  set(CURLOPT_TIMEOUT_MS, 0L);
  // This covers libcurl's own waiting loops. It does not cover the time before the first byte, as `run` does.
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(std::chrono::ceil<std::chrono::seconds>(limits_.timeout).count()));
}

void Transfer::perform(const std::stop_token& stop) {
  const CURLcode code = run(stop);
  curl_multi_remove_handle(session_->multi.get(), handle());
  if (session_->exchange.sink_error) std::rethrow_exception(session_->exchange.sink_error);
  if (code != CURLE_OK) fail(code);
  is_complete_ = true;
}

/// The handle stays under the multi handle, since removing it would close the connection.
void Transfer::connect(const std::stop_token& stop) {
  set(CURLOPT_CONNECT_ONLY, 1L);
  if (const CURLcode code = run(stop); code != CURLE_OK) fail(code);
}

void Transfer::send(std::string_view bytes, const std::stop_token& stop) {
  while (!bytes.empty()) {
    std::size_t sent = 0;
    const auto attempt = [&] { return curl_easy_send(handle(), bytes.data(), bytes.size(), &sent); };
    if (!when_ready(CURL_WAIT_POLLOUT, limits_.timeout, stop, attempt)) fail(CURLE_OPERATION_TIMEDOUT);
    bytes.remove_prefix(sent);
  }
}

std::string Transfer::receive(const std::stop_token& stop) {
  std::string bytes = receive_within(limits_.timeout, stop);
  if (bytes.empty()) fail(CURLE_OPERATION_TIMEDOUT);
  return bytes;
}

std::string Transfer::receive_within(Duration wait, const std::stop_token& stop) {
  char bytes[CURL_MAX_WRITE_SIZE];
  std::size_t size = 0;
  const auto attempt = [&] { return curl_easy_recv(handle(), bytes, sizeof bytes, &size); };
  if (!when_ready(CURL_WAIT_POLLIN, wait, stop, attempt)) return {};
  if (size == 0) throw TransferFailed("the server closed the connection", CURLE_RECV_ERROR);
  return {bytes, size};
}

/// False if the wait runs out. It tries first, because TLS may hold bytes that the socket no longer shows.
bool Transfer::when_ready(short event, Duration wait, const std::stop_token& stop,
                          const std::function<CURLcode()>& attempt) {
  CURLM* multi = session_->multi.get();
  const std::stop_callback wake(stop, [&] { curl_multi_wakeup(multi); });
  const Clock::time_point end = Clock::now() + wait;
  while (!stop.stop_requested()) {
    const CURLcode code = attempt();
    if (code == CURLE_OK) return true;
    if (code != CURLE_AGAIN) fail(code);
    const int left = poll_ms_until(end);
    if (left == 0) return false;
    curl_waitfd socket{.fd = info<curl_socket_t>(CURLINFO_ACTIVESOCKET), .events = event, .revents = 0};
    curl_multi_poll(multi, &socket, 1, left, nullptr);
  }
  fail(CURLE_ABORTED_BY_CALLBACK);
}

CURLcode Transfer::run(const std::stop_token& stop) {
  CURLM* multi = session_->multi.get();
  const std::stop_callback wake(stop, [&] {
    session_->sockets.stop_reading();
    curl_multi_wakeup(multi);
  });
  CURLcode code = CURLE_ABORTED_BY_CALLBACK;
  CURLMcode state = curl_multi_add_handle(multi, handle());
  while (state == CURLM_OK && !stop.stop_requested()) {
    int count = 0;
    state = curl_multi_perform(multi, &count);
    if (const CURLMsg* done = curl_multi_info_read(multi, &count)) {
      code = done->data.result;
      break;
    }
    const int wait =
        lasts_while_bytes_come_ ? poll_ms_until(session_->exchange.sink_returned + limits_.timeout) : longest_poll_ms;
    if (wait == 0) {
      session_->sockets.stop_reading();
      code = CURLE_OPERATION_TIMEDOUT;
      break;
    }
    if (state == CURLM_OK) state = curl_multi_poll(multi, nullptr, 0, wait, nullptr);
  }
  if (state != CURLM_OK) throw TransferFailed(curl_multi_strerror(state));
  // A reply that was cut off by the stop could look whole.
  return stop.stop_requested() ? CURLE_ABORTED_BY_CALLBACK : code;
}

bool Transfer::used_kept_connection() const { return !session_->exchange.has_asked_for_socket; }
const std::vector<std::string>& Transfer::head() const { return session_->exchange.head; }
std::string Transfer::take_body() { return std::move(session_->exchange.body); }
CURL* Transfer::handle() const { return session_->easy.get(); }

void Transfer::require(CURLcode code) {
  if (code != CURLE_OK) throw TransferFailed(fmt::format("libcurl refuses an option: {}", curl_easy_strerror(code)));
}

void Transfer::fail(CURLcode code) const { throw TransferFailed(explain(code), code); }

/// libcurl's detailed message is not used: it holds timings, so that equal failures would not group together.
std::string Transfer::explain(CURLcode code) const {
  const Exchange& exchange = session_->exchange;
  if (code == CURLE_ABORTED_BY_CALLBACK) return "it was stopped before the reply came";
  if (code == CURLE_COULDNT_CONNECT && exchange.met_refused_address) return refused_address;
  if (exchange.head_bytes > max_head_bytes)
    return fmt::format("the reply's head is larger than {} bytes", max_head_bytes);
  if (code == CURLE_WRITE_ERROR && exchange.sink) return "what arrived was not accepted";
  if (code == CURLE_WRITE_ERROR) return fmt::format("the reply is larger than {} bytes", limits_.max_reply_bytes);
  if (code == CURLE_OPERATION_TIMEDOUT) {
    return fmt::format("timed out (it has {} ms to connect and {} ms in all)", limits_.connect_timeout.count(),
                       limits_.timeout.count());
  }
  const auto error = static_cast<int>(info<long>(CURLINFO_OS_ERRNO));
  const bool is_from_socket = code == CURLE_COULDNT_CONNECT || code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR;
  const std::string cause = curl_easy_strerror(code);
  return is_from_socket && error != 0 ? cause + ": " + std::generic_category().message(error) : cause;
}

}  // namespace sluice::runtime::http
