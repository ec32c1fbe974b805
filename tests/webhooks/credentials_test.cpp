// The tokens and signatures by which a webhook knows its sender.
#include <openssl/hmac.h>

#include <fstream>

#include "node.hpp"

namespace sluice::test {
namespace {

using namespace std::chrono_literals;

/// By another library than the one that checks it.
std::string mac(const std::string& key, const std::string& text, const EVP_MD* hash = EVP_sha256()) {
  std::string bytes(EVP_MD_get_size(hash), ' ');
  HMAC(hash, key.data(), static_cast<int>(key.size()), reinterpret_cast<const unsigned char*>(text.data()), text.size(),
       reinterpret_cast<unsigned char*>(bytes.data()), nullptr);
  return bytes;
}

std::string base64(const std::string& bytes) { return Value::bytes(bytes).to_string(); }

std::string upper_hex(const std::string& bytes) {
  std::string digits;
  for (const unsigned char byte : bytes) digits += {"0123456789ABCDEF"[byte / 16], "0123456789ABCDEF"[byte % 16]};
  return digits;
}

class Credentials : public NodeTest {
 protected:
  std::string now_in_seconds() const { return std::to_string(engine.now().time_since_epoch() / 1s); }
};

TEST_F(Credentials, AnyOfTheTokensWillDo) {
  add_webhook("hook", std::string(token_element) + "<token>next</token>");
  add_webhook("lab", std::string(token_element) + "<tokenheader>X-Gitlab-Token</tokenheader>");
  for (const char* header : {"X-Gitlab-Token: open-sesame", "Authorization: open-sesame", "Authorization: Bearer",
                             "Authorization: Bearer open-sesam", "Authorization: Bearer open-sesame2"}) {
    EXPECT_THAT(deliver("hook", "{}", {header}), IsError(401, "token")) << header;
  }
  EXPECT_THAT(deliver("lab", "{}"), IsError(401, "X-Gitlab-Token"));
  EXPECT_EQ(instances(), 0);
  EXPECT_EQ(deliver("hook", "{}").status, 202);
  EXPECT_EQ(deliver("hook", "{}", {"Authorization: bearer next"}).status, 202);
  EXPECT_EQ(deliver("lab", "{}", {"X-Gitlab-Token: open-sesame"}).status, 202);
}

TEST_F(Credentials, GitHubsPublishedExampleIsGenuine) {
  add_webhook("hook", "<signature>github</signature><hmacsecret>It's a Secret to Everybody</hmacsecret>");
  const std::vector<std::string> headers{
      "X-Hub-Signature-256: sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17",
      "X-GitHub-Delivery: 1"};
  EXPECT_THAT(deliver("hook", "Hello, World?", headers), IsError(401, "does not match"));
  // It is let in, and only then found not to be the JSON that the client calls it.
  EXPECT_THAT(deliver("hook", "Hello, World!", headers), IsError(400, "JSON"));
  const std::string signature = "X-Hub-Signature-256: sha256=" + upper_hex(mac("It's a Secret to Everybody", "{}"));
  for (const int status : {202, 200}) EXPECT_EQ(deliver("hook", "{}", {signature, headers[1]}).status, status);
}

TEST_F(Credentials, ShopifyAndAnyOtherPlainSignature) {
  add_webhook("shop", "<signature>shopify</signature><hmacsecret>old</hmacsecret><hmacsecret>new</hmacsecret>");
  for (const auto& [key, status] : {std::pair{"old", 202}, {"new", 202}, {"other", 401}, {"", 401}}) {
    EXPECT_EQ(deliver("shop", "{}", {"X-Shopify-Hmac-Sha256: " + base64(mac(key, "{}"))}).status, status);
  }
  const std::string long_key(200, 'k');
  add_webhook("own",
              token_element + ("<hmacsecret>" + long_key) +
                  "</hmacsecret><signatureheader>X-Mac</signatureheader><signatureprefix>m:</signatureprefix>"
                  "<signatureencoding>base64</signatureencoding><signaturealgorithm>sha512</signaturealgorithm>");
  const std::string signature = base64(mac(long_key, "{}", EVP_sha512()));
  EXPECT_EQ(deliver("own", "{}", {right_token, "X-Mac: m:" + signature}).status, 202);
  EXPECT_THAT(deliver("own", "{}", {"X-Mac: m:" + signature}), IsError(401, "token"));
  for (const std::string& wrong : {std::string(), std::string("m:"), signature, "m:" + signature.substr(0, 44)}) {
    EXPECT_THAT(deliver("own", "{}", {right_token, "X-Mac: " + wrong}), IsError(401, "X-Mac"));
  }
}

TEST_F(Credentials, StripeSignsItsTime) {
  add_webhook("hook", "<signature>stripe</signature><hmacsecret>whsec_abc</hmacsecret>");
  const std::string body = R"({"id":"evt_1"})";
  const auto send = [&](const std::string& time, const std::string& signed_time, const std::string& version = "v1") {
    const std::string signature = upper_hex(mac("whsec_abc", signed_time + '.' + body));
    return deliver("hook", body, {"Stripe-Signature: t=" + time + ",v1=00," + version + '=' + signature});
  };
  const std::string then = now_in_seconds();
  EXPECT_THAT(send(then, then, "v0"), IsError(401, "does not match"));
  EXPECT_THAT(send("", ""), IsError(401, "needs its time"));
  EXPECT_THAT(send("4000000000", "4000000000"), IsError(401, "300 s"));
  EXPECT_EQ(send(then, then).status, 202);
  engine.advance(300s);
  EXPECT_EQ(send(then, then).status, 200);
  engine.advance(1s);
  EXPECT_THAT(send(then, then), IsError(401, "300 s"));
  EXPECT_THAT(send(now_in_seconds(), then), IsError(401, "does not match"));
}

TEST_F(Credentials, ThePublishedExampleOfStandardWebhooksIsGenuine) {
  for (const auto& [scheme, family] : {std::pair<std::string, std::string>{"standard", "webhook"}, {"svix", "svix"}}) {
    add_webhook(scheme, "<signature>" + scheme + "</signature><tolerance>P4000D</tolerance><hmacsecret>whsec_" +
                            "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw</hmacsecret>");
    for (const auto& [id, status] :
         {std::pair{"msg_p5jXN8AQM9LWM0D4loKWxJek", 202}, {"msg_p5jXN8AQM9LWM0D4loKWxJek", 200}, {"msg_other", 401}}) {
      const std::vector headers{
          family + "-id: " + id, family + "-timestamp: 1614265330",
          family + "-signature: v1a,AAAA v1,AAAA v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="};
      EXPECT_EQ(deliver(scheme, R"({"test": 2432232314})", headers).status, status);
    }
  }
}

TEST_F(Credentials, ASecretThatCannotBeReadFailsTheTriggerAndTellsNoSender) {
  const std::string file = folder / "token";
  std::ofstream(file) << "open-sesame\n";
  triggers.shut_down();
  triggers.set_secrets(Secrets().add_from_file("token", file));
  triggers.start();
  add_webhook("hook", token_element);
  std::filesystem::remove(file);
  const HttpReply reply = deliver("hook", "{}");
  EXPECT_EQ(reply.status, 503);
  EXPECT_THAT(reply.body, Not(HasSubstr("token")));
  EXPECT_TRUE(eventually([&] { return triggers.get("hook").state == StartTrigger::State::failing; }));
  std::ofstream(file) << "renewed\n";
  EXPECT_EQ(deliver("hook", "{}").status, 401);
  EXPECT_EQ(deliver("hook", "{}", {"Authorization: Bearer renewed"}).status, 202);
  EXPECT_TRUE(eventually([&] { return triggers.get("hook").state == StartTrigger::State::running; }));
}

TEST_F(Credentials, AFileThatIsUnsafeOrUnclearDoesNotLoad) {
  const std::string token = "<token>hush</token>";
  for (const auto& [elements, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "needs an <hmacsecret> or a <token>"},
           {"<token/>", "<token> is empty"},
           {"<token>hush${secret:get(</token>", "secret"},
           {token + "<signature>github</signature>", "needs an <hmacsecret>"},
           {"<hmacsecret>hush</hmacsecret><signature>pgp</signature>", "stripe"},
           {"<hmacsecret>hush</hmacsecret><header>x-signature</header>", "credential"},
           {token + "<header>authorization</header>", "credential"},
           {token + "<tokenheader>X-Key</tokenheader><idheader>X-KEY</idheader>", "credential"},
           {token + "<tokenheader>X-Key: hush</tokenheader>", "name of a header"},
           {token + "<idheader>A</idheader><idexpression>${body}</idexpression>", "not both"},
           {token + "<path>a/{b}/{b}</path>", "twice"},
           {token + "<path>a{b}</path>", "one parameter"},
           {token + "<path>/</path>", "one segment"},
           {token + "<wait>PT6M</wait>", "PT5M"}}) {
    EXPECT_THAT([&] { triggers.install(Resource{"hook.xml", trigger_xml("hook", "webhook", elements)}); },
                testing::ThrowsMessage<InvalidModel>(testing::AllOf(HasSubstr(cause), Not(HasSubstr("hush")))))
        << elements;
  }
}

}  // namespace
}  // namespace sluice::test
