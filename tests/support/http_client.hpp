#pragma once

#include <curl/curl.h>

#include <memory>
#include <sluice/json.hpp>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace sluice::test {

struct HttpReply {
  int status = 0;
  std::string body;

  Json json() const { return Json::parse(body); }
};

/// One part of a multipart form. With a file name it is a file.
struct FormPart {
  std::string name;
  std::string content;
  std::string file_name;
};

/// A client on one kept-alive connection, for one thread. A transport failure throws std::runtime_error.
class HttpClient {
 public:
  /// Paths are appended to `base`. An empty user sends no credentials.
  explicit HttpClient(std::string base, std::string user = {}, std::string password = {})
      : base_(std::move(base)), user_(std::move(user)), password_(std::move(password)) {}

  /// Trusts this PEM certificate for https.
  HttpClient& trust(std::string certificate_file) {
    certificate_ = std::move(certificate_file);
    return *this;
  }
  /// Connects from another loopback address, such as 127.0.0.2.
  HttpClient& from(std::string address) {
    source_ = "host!" + std::move(address);
    return *this;
  }

  HttpReply get(const std::string& path) { return send("GET", path); }
  HttpReply del(const std::string& path) { return send("DELETE", path); }
  HttpReply post(const std::string& path, const std::string& json) { return send("POST", path, json); }
  HttpReply put(const std::string& path, const std::string& json) { return send("PUT", path, json); }

  /// `headers` are whole lines, such as "Origin: null".
  HttpReply send(const std::string& method, const std::string& path, const std::string& json = {},
                 std::vector<std::string> headers = {}) {
    curl_easy_reset(curl_.get());
    if (!json.empty()) {
      headers.emplace_back("Content-Type: application/json");
      set(CURLOPT_POSTFIELDS, json.data());
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(json.size()));
    }
    return perform(method, path, headers);
  }

  HttpReply send_form(const std::string& method, const std::string& path, const std::vector<FormPart>& parts) {
    curl_easy_reset(curl_.get());
    const std::unique_ptr<curl_mime, decltype(&curl_mime_free)> form(curl_mime_init(curl_.get()), curl_mime_free);
    for (const auto& part : parts) {
      curl_mimepart* added = curl_mime_addpart(form.get());
      curl_mime_name(added, part.name.c_str());
      curl_mime_data(added, part.content.data(), part.content.size());
      if (!part.file_name.empty()) curl_mime_filename(added, part.file_name.c_str());
    }
    set(CURLOPT_MIMEPOST, form.get());
    return perform(method, path, {});
  }

  HttpReply upload(const std::string& path, std::string file_name, std::string content) {
    return send_form("POST", path, {{"file", std::move(content), std::move(file_name)}});
  }

  /// A header of the last reply, or empty.
  std::string header(const std::string& name) const {
    curl_header* found = nullptr;
    return curl_easy_header(curl_.get(), name.c_str(), 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
  }

 private:
  template <class T>
  void set(CURLoption option, T value) {
    curl_easy_setopt(curl_.get(), option, value);
  }

  static std::size_t append(char* data, std::size_t size, std::size_t count, void* body) {
    static_cast<std::string*>(body)->append(data, size * count);
    return size * count;
  }

  HttpReply perform(const std::string& method, const std::string& path, const std::vector<std::string>& headers) {
    curl_slist* lines = nullptr;
    for (const auto& line : headers) lines = curl_slist_append(lines, line.c_str());
    const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> owner(lines, curl_slist_free_all);

    HttpReply reply;
    set(CURLOPT_URL, (base_ + path).c_str());
    set(CURLOPT_CUSTOMREQUEST, method.c_str());
    set(CURLOPT_HTTPHEADER, lines);
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    if (!certificate_.empty()) set(CURLOPT_CAINFO, certificate_.c_str());
    if (!source_.empty()) set(CURLOPT_INTERFACE, source_.c_str());
    set(CURLOPT_PROXY, "");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TIMEOUT, 60L);
    set(CURLOPT_WRITEFUNCTION, &append);
    set(CURLOPT_WRITEDATA, &reply.body);
    if (!user_.empty()) {
      set(CURLOPT_USERNAME, user_.c_str());
      set(CURLOPT_PASSWORD, password_.c_str());
    }
    if (const CURLcode code = curl_easy_perform(curl_.get()); code != CURLE_OK) {
      throw std::runtime_error(method + " " + path + ": " + curl_easy_strerror(code));
    }
    long status = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
    reply.status = static_cast<int>(status);
    return reply;
  }

  std::string base_;
  std::string user_;
  std::string password_;
  std::string certificate_;
  std::string source_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace sluice::test
