#include "rest/api/batch.hpp"

#include <fmt/format.h>

#include <sluice/detail/batch_keys.hpp>

#include "rest/api/statuses.hpp"

namespace sluice::rest {

void read_batch(const Call& call, std::string_view member, const std::function<void(const Body&, std::string)>& read) {
  constexpr std::size_t most_calls = 1000;
  const Body body = call.read_body();
  body.allow_only({member});
  const Json& list = body[member];
  if (list.kind() != Json::Kind::array || list.items().size() > most_calls) {
    throw InvalidArgument(fmt::format("'{}' must be an array of at most {} objects", member, most_calls));
  }
  detail::BatchKeys keys(call.idempotency_key());
  for (std::size_t place = 0; place < list.items().size(); ++place) {
    try {
      Json item = list.items()[place];
      if (item.kind() != Json::Kind::object) throw InvalidArgument("it must be an object");
      std::string key = item["idempotencyKey"].is_null() ? "" : text_of("idempotencyKey", item["idempotencyKey"]);
      std::erase_if(item.members(), [](const auto& each) { return each.first == "idempotencyKey"; });
      key = keys.next(item, std::move(key));
      const Body asked(std::move(item));
      asked.check_spelling({"idempotencyKey"});
      read(asked, std::move(key));
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(fmt::format("{}[{}]: {}", member, place, error.what()));
    }
  }
}

Response batch_reply(std::size_t count, const std::function<Response(std::size_t)>& reply_to) {
  Response whole{.media_type = http::json_media_type};
  std::vector<std::string> results;
  results.reserve(count);
  int failed = 0;
  for (std::size_t place = 0; place < count; ++place) {
    Response one;
    try {
      one = reply_to(place);
    } catch (const std::exception& error) {
      one = failure_reply(error, http::Caller::logged_in);
      if (whole.fault.empty()) whole.fault = one.fault;
      ++failed;
    }
    results.push_back(fmt::format(R"({{"status":{},"body":{}}})", one.status, one.body.empty() ? "null" : one.body));
  }
  whole.body = fmt::format(R"({{"failed":{},"results":[{}]}})", failed, fmt::join(results, ","));
  return whole;
}

}  // namespace sluice::rest
