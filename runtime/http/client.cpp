#include "client.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include <new>
#include <system_error>
#include <utility>
#include <variant>

namespace sluice::runtime::http {
namespace {

constexpr std::size_t max_idle_sessions = 32;
/// libcurl shortens this to its own next timeout.
constexpr int longest_poll_ms = 60'000;

using Url = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;
using Headers = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

/// Empty if the URL lacks it.
std::string part_of(const Url& url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url.get(), part, &text, flags);
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text == nullptr ? "" : text;
}

/// Starting libcurl loads the TLS library's tables, which a server that never calls out need not wait for.
void start_libcurl() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) throw HandlerFailed(fmt::format("libcurl cannot start: {}", curl_easy_strerror(started)));
}

Headers list_of(const std::vector<std::string>& lines) {
  // An empty Expect saves the round trip that libcurl would add before a large body.
  Headers list(curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const std::string& line : lines) {
    if (!list || curl_slist_append(list.get(), line.c_str()) == nullptr) throw std::bad_alloc();
  }
  return list;
}

}  // namespace

/// One transfer at a time. It runs under a multi handle, which holds the connection and whose wait can be interrupted.
class Client::Session {
 public:
  explicit Session(const UrlHandlerOptions& options) : options_(options) {
    if (!multi_ || !easy_) throw std::bad_alloc();
    set(CURLOPT_URL, options.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(options.timeout.count()));
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(options.connect_timeout.count()));
    set(CURLOPT_NOSIGNAL, 1L);
    // Otherwise giving up waits for a name lookup that is under way.
    set(CURLOPT_QUICK_EXIT, 1L);
    set(CURLOPT_USERAGENT, "Sluice");
    set(CURLOPT_WRITEFUNCTION, &Session::receive);
    set(CURLOPT_WRITEDATA, this);
  }

  /// The reply, or why there is none.
  std::variant<Reply, std::string> post(const std::string& body, const Headers& headers, const std::stop_token& stop) {
    set(CURLOPT_POSTFIELDS, body.data());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    set(CURLOPT_HTTPHEADER, headers.get());
    if (const CURLcode code = transfer(stop); code != CURLE_OK) return explain(code);

    Reply reply{.body = std::exchange(received_, {})};
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &reply.status);
    const char* media_type = nullptr;
    curl_easy_getinfo(easy_.get(), CURLINFO_CONTENT_TYPE, &media_type);
    if (media_type != nullptr) reply.media_type = media_type;
    return reply;
  }

 private:
  template <class T>
  void set(CURLoption option, T value) {
    if (const CURLcode code = curl_easy_setopt(easy_.get(), option, value); code != CURLE_OK) {
      throw HandlerFailed(fmt::format("libcurl refuses an option: {}", curl_easy_strerror(code)));
    }
  }

  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t size, void* session) noexcept {
    auto& self = *static_cast<Session*>(session);
    if (self.received_.size() + size > self.options_.max_reply_bytes) return 0;
    self.received_.append(bytes, size);
    return size;
  }

  CURLcode transfer(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { curl_multi_wakeup(multi_.get()); });
    CURLcode code = CURLE_ABORTED_BY_CALLBACK;
    CURLMcode state = curl_multi_add_handle(multi_.get(), easy_.get());
    while (state == CURLM_OK && !stop.stop_requested()) {
      int count = 0;
      state = curl_multi_perform(multi_.get(), &count);
      if (const CURLMsg* done = curl_multi_info_read(multi_.get(), &count)) {
        code = done->data.result;
        break;
      }
      if (state == CURLM_OK) state = curl_multi_poll(multi_.get(), nullptr, 0, longest_poll_ms, nullptr);
    }
    curl_multi_remove_handle(multi_.get(), easy_.get());
    return state == CURLM_OK ? code : CURLE_FAILED_INIT;
  }

  /// libcurl's detailed message is not used: it holds timings, so that equal failures would not group together.
  std::string explain(CURLcode code) const {
    if (code == CURLE_ABORTED_BY_CALLBACK) return "it was stopped before the reply came";
    if (code == CURLE_WRITE_ERROR) return fmt::format("the reply is larger than {} bytes", options_.max_reply_bytes);
    if (code == CURLE_OPERATION_TIMEDOUT) {
      return fmt::format("timed out (it has {} ms to connect and {} ms in all)", options_.connect_timeout.count(),
                         options_.timeout.count());
    }
    long error = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_OS_ERRNO, &error);
    const std::string cause = curl_easy_strerror(code);
    return error == 0 ? cause : cause + ": " + std::generic_category().message(static_cast<int>(error));
  }

  const UrlHandlerOptions& options_;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
  std::string received_;
};

Client::Client(UrlHandlerOptions options) : options_(std::move(options)) {
  const Url url(curl_url(), curl_url_cleanup);
  if (const CURLUcode code = curl_url_set(url.get(), CURLUPART_URL, options_.url.c_str(), 0); code != CURLUE_OK) {
    throw InvalidArgument(fmt::format("the URL is not a valid http:// or https:// one: {}", curl_url_strerror(code)));
  }
  if (const std::string scheme = part_of(url, CURLUPART_SCHEME); scheme != "http" && scheme != "https") {
    throw InvalidArgument(fmt::format("the URL must start with http:// or https://, not {}:", scheme));
  }
  if (options_.timeout <= Duration::zero() || options_.connect_timeout <= Duration::zero()) {
    throw InvalidArgument("a URL handler's timeouts must be longer than zero");
  }
  for (const CURLUPart part : {CURLUPART_QUERY, CURLUPART_PASSWORD}) {
    for (const unsigned flags : {0U, unsigned{CURLU_URLDECODE}}) {
      if (std::string secret = part_of(url, part, flags); !secret.empty()) secrets_.push_back(std::move(secret));
    }
  }
  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY, CURLUPART_FRAGMENT}) {
    curl_url_set(url.get(), part, nullptr, 0);
  }
  public_url_ = part_of(url, CURLUPART_URL);
}

Client::~Client() = default;

Reply Client::post(const std::string& body, const std::vector<std::string>& headers, const std::stop_token& stop) {
  auto session = take_session();
  auto outcome = session->post(body, list_of(headers), stop);
  if (const auto* cause = std::get_if<std::string>(&outcome)) {
    throw HandlerFailed(fmt::format("POST {} failed: {}", public_url_, *cause));
  }
  keep_session(std::move(session));
  return std::get<Reply>(std::move(outcome));
}

std::string Client::without_secrets(std::string text) const {
  constexpr std::string_view mask = "***";
  for (const std::string& secret : secrets_) {
    for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + mask.size())) {
      text.replace(at, secret.size(), mask);
    }
  }
  return text;
}

std::unique_ptr<Client::Session> Client::take_session() {
  start_libcurl();
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return std::make_unique<Session>(options_);
  auto session = std::move(idle_.back());
  idle_.pop_back();
  return session;
}

void Client::keep_session(std::unique_ptr<Session> session) {
  const std::lock_guard lock(mutex_);
  if (idle_.size() < max_idle_sessions) idle_.push_back(std::move(session));
}

}  // namespace sluice::runtime::http
