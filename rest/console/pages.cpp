#include "rest/console/pages.hpp"

#include <algorithm>

#include "rest/console/assets.hpp"

namespace sluice::rest::console {

#ifndef SLUICE_WITH_CONSOLE
std::span<const Asset> assets() { return {}; }
#endif

namespace {

constexpr std::string_view asset_base = "/console/assets/";
constexpr std::string_view page_name = "index.html";
constexpr const char* policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'self'; "
    "form-action 'none'; frame-ancestors 'none'";

Response reply_with(std::string_view name, const char* caching) {
  const auto all = assets();
  const auto asset = std::ranges::find(all, name, &Asset::name);
  if (asset == all.end()) throw NotFound("the console has no such file; reload its page");
  return {.body = std::string(asset->content),
          .media_type = asset->media_type,
          .headers = {{"Cache-Control", caching},
                      {"Content-Security-Policy", policy},
                      {"Cross-Origin-Opener-Policy", "same-origin"},
                      {"Cross-Origin-Resource-Policy", "same-origin"},
                      {"Referrer-Policy", "same-origin"},
                      {"X-Content-Type-Options", "nosniff"},
                      {"X-Frame-Options", "DENY"}}};
}

/// Every view is the one page. Its base is relative, so that a proxy may put a prefix before the path.
Response page_at(std::string_view path) {
  std::string base = "./";
  for (auto depth = std::ranges::count(path, '/'); depth > 1; --depth) base += "../";
  Response page = reply_with(page_name, "no-cache");
  constexpr std::string_view mark = "%base%";
  page.body.replace(page.body.find(mark), mark.size(), base);
  return page;
}

Response answer(const Call& call) {
  const std::string_view path = call.id();
  if (!path.starts_with(asset_base) || path.ends_with(page_name)) return page_at(path);
  const std::string_view name = path.substr(asset_base.size());
  return reply_with(name, name.ends_with(".txt") ? "no-cache" : "public, max-age=31536000, immutable");
}

}  // namespace

bool has_path(std::string_view path) {
  return (path == "/" || path == "/console" || path.starts_with("/console/")) && !assets().empty();
}

const Route& route() {
  static const Route only{"GET", "console", answer, Access::anyone};
  return only;
}

}  // namespace sluice::rest::console
