// Redirects, TLS, proxies and the link-local rule. No test connects to anything but its own servers.
#include <netinet/in.h>

#include <cstdlib>

#include "outside.hpp"
#include "request.hpp"

namespace sluice::test {
namespace {

namespace http = runtime::http;

TEST(LinkLocal, IsRecognisedInEveryForm) {
  for (const char* host : {"169.254.0.0", "169.254.255.255", "169.254.1.1.", "0xa9fe0101", "2851995905",
                           "0251.0376.1.1", "[fe80::1]", "[febf::1]", "[fe80::1%25eth0]", "[::ffff:169.254.1.1]",
                           "[::ffff:a9fe:101]", "[::169.254.1.1]", "[::ffff:0:169.254.1.1]", "[64:ff9b::169.254.1.1]",
                           "[64:ff9b:1::169.254.1.1]", "[2002:a9fe:101::]", "[fd00:ec2::254]"}) {
    EXPECT_TRUE(http::is_refused_literal(host, http::is_link_local)) << host;
  }
  for (const char* host : {"169.253.255.255", "169.255.0.0", "127.0.0.1", "10.0.169.254", "[::1]", "[fec0::1]",
                           "[fe7f::1]", "[::ffff:10.0.0.1]", "[2001:db8::a9fe:101]", "[fd00::254]", "name.invalid"}) {
    EXPECT_FALSE(http::is_refused_literal(host, http::is_link_local)) << host;
  }
}

class Network : public HttpScenario {
 protected:
  /// With a rule that stands in for the link-local one, so that it can be tried on loopback.
  static std::string get(const std::string& url, const NetworkOptions& network, const http::AddressRule& rule) {
    http::Transport transport(network, {}, rule);
    try {
      return std::to_string(http::send(transport, {"GET", http::http_url(url), {}, {}, false, true}, {}).status);
    } catch (const http::TransferFailed& failure) {
      return failure.what();
    }
  }
  static bool is_second(const sockaddr& address) {
    return address.sa_family == AF_INET &&
           reinterpret_cast<const sockaddr_in&>(address).sin_addr.s_addr == htonl(0x7F000002);
  }
};

TEST_F(Network, TheRuleSeesResolvedNamesRedirectsAndAddressesMeantForAProxy) {
  const WebServer second("127.0.0.2");
  web.redirect("/a", 302, second.url);
  const auto refused = HasSubstr("allow_link_local");
  EXPECT_THAT(get("http://localhost:" + std::to_string(web.port), {}, [](const sockaddr&) { return true; }), refused);
  EXPECT_THAT(get(second.url, {.proxy = web.url}, is_second), refused);
  EXPECT_THAT(web.received(), IsEmpty());
  EXPECT_THAT(get(web.url + "/a", {}, is_second), refused);
  EXPECT_THAT(second.received(), IsEmpty());
  EXPECT_EQ(get(web.url + "/a", {.allow_link_local = true}, is_second), "200");
  EXPECT_EQ(second.received().size(), 1);
}

TEST_F(Network, UsesOnlyAProxyThatIsConfigured) {
  const WebServer proxy;
  // NOLINTBEGIN(concurrency-mt-unsafe): no thread has started
  ::setenv("http_proxy", proxy.url.c_str(), 1);
  ::setenv("no_proxy", "", 1);
  EXPECT_EQ(get(web.url, {}, is_second), "200");
  ::unsetenv("http_proxy");
  ::setenv("no_proxy", "*", 1);
  // NOLINTEND(concurrency-mt-unsafe)
  EXPECT_EQ(get(web.url, {.proxy = proxy.url, .no_proxy = "127.0.0.1"}, is_second), "200");
  EXPECT_THAT(proxy.received(), IsEmpty());
  EXPECT_EQ(get(web.url + "/a", {.proxy = proxy.url}, is_second), "200");
  EXPECT_EQ(proxy.last()["target"], web.url + "/a");
}

TEST_F(Network, VerifiesCertificates) {
  const TempFolder folder;
  const std::string certificate = certificate_in(folder);
  const WebServer secure("127.0.0.1", certificate);
  const WebServer misnamed("127.0.0.2", certificate);
  EXPECT_THAT(get(secure.url, {}, http::is_link_local), HasSubstr("certificate"));
  EXPECT_THAT(get(misnamed.url, {.ca_file = certificate}, http::is_link_local), HasSubstr("certificate"));
  EXPECT_EQ(get(secure.url, {.ca_file = certificate}, http::is_link_local), "200");
}

TEST_F(Network, TrustsTheSameCertificatesForAProxy) {
  const TempFolder folder;
  const std::string certificate = certificate_in(folder);
  const WebServer proxy("127.0.0.1", certificate);
  EXPECT_THAT(get(web.url, {.proxy = proxy.url}, http::is_link_local), HasSubstr("certificate"));
  EXPECT_EQ(get(web.url, {.ca_file = certificate, .proxy = proxy.url}, http::is_link_local), "200");
}

TEST_F(Network, WhatAServerSaysOnAnIdleConnectionIsNoReply) {
  enable();
  web.reply("/a", R"({"idle":400})");
  start(task());
  web.reply("/a", R"({"body":"fine"})");
  web.await("hung up");
  start(task());
  EXPECT_EQ(web.received().size(), 2);
  EXPECT_EQ(variable("callResponseBody"), Value("fine"));
}

TEST_F(Network, ACallThatMeetsTheEndOfAKeptConnectionIsSentAgainWithItsKey) {
  enable();
  start(task());
  for (const std::string status : {"0", "408"}) {
    web.reply("/a", R"({"body":"fine","reused":)" + status + "}");
    const std::size_t before = web.received().size();
    start(task({{"requestMethod", "POST"}, {"requestBody", "pay"}}));
    EXPECT_EQ(variable("callResponseBody"), Value("fine"));
    ASSERT_EQ(web.received().size(), before + 2) << status;
    EXPECT_EQ(web.last()["body"], "pay");
    EXPECT_EQ(web.last()["headers"]["idempotency-key"].text(),
              web.received()[before]["headers"]["idempotency-key"].text());
  }

  web.reply("/a", R"({"status":408})");
  const std::size_t before = web.received().size();
  EXPECT_THAT(failure({{"failStatusCodes", "408"}}), HasSubstr("answered 408"));
  web.reply("/a", R"({"status":408,"headers":{"Connection":"close"}})");
  EXPECT_THAT(failure({{"failStatusCodes", "408"}}), HasSubstr("answered 408"));
  EXPECT_EQ(web.received().size(), before + 3);
}

TEST_F(Network, ATimeoutMayBeLongerThanLibcurlCounts) {
  options.http.timeout = options.http.connect_timeout = std::chrono::days(50);
  enable();
  start(task());
  EXPECT_EQ(web.received().size(), 1);
}

TEST_F(Network, CredentialsFollowARedirectOnlyWithinTheirOrigin) {
  enable();
  WebServer other;
  web.redirect("/a", 307, "/b");
  web.redirect("/b", 307, other.url + "/c");
  other.redirect("/c", 303, web.url + "/d");
  start(task({{"requestMethod", "POST"},
              {"requestUrl", "http://ada:pw@" + web.url.substr(7) + "/a"},
              {"requestHeaders", "X-Plain: 1\nX-Key: ${secret:get('token')}\nCookie: c"},
              {"requestSecureHeaders", "X-Secure: 2"},
              {"requestBody", "hello"}}));
  ASSERT_EQ(web.received().size(), 3);
  const Json within = web.received()[1];
  const Json away = other.last();
  const Json back = web.last();
  for (const char* name : {"x-key", "x-secure", "cookie", "authorization"}) {
    EXPECT_FALSE(within["headers"][name].is_null()) << name;
    EXPECT_TRUE(away["headers"][name].is_null() && back["headers"][name].is_null()) << name;
  }
  EXPECT_EQ(away["headers"]["x-plain"], "1");
  EXPECT_EQ(away["method"].text() + away["body"].text(), "POSThello");
  EXPECT_EQ(back["method"].text() + back["body"].text(), "GET");

  EXPECT_THAT(failure({{"requestMethod", "POST"}, {"requestBody", "${secret:get('token')}"}}),
              HasSubstr("another origin"));
  EXPECT_EQ(other.received().size(), 1);
}

TEST_F(Network, ARedirectIsBoundedStaysOnHttpAndCanBeRefused) {
  enable();
  web.redirect("/a", 302, "/a");
  EXPECT_THAT(failure(), HasSubstr("more than 10 times"));
  start(task({{"disallowRedirects", "true"}, {"saveResponseParameters", "true"}}));
  EXPECT_EQ(variable("callResponseStatusCode"), Value(302));
  for (const std::string& target : {std::string("file:///nothing"), "ftp" + web.url.substr(4)}) {
    web.redirect("/a", 302, target);
    EXPECT_THAT(failure(), HasSubstr("other than a valid http://"));
  }
}

}  // namespace
}  // namespace sluice::test
