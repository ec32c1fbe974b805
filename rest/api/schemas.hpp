// The JSON schemas of requests and replies, written in a short notation.
//
// A type is `string`, `integer`, `boolean`, `time`, `duration`, `binary`, `object` or `any`; words with `|` between
// or after them, for one of those; the capitalised name of a schema; or any of these followed by `[]`.
// A member is `name:type`, or just `name` for a string. With `!` after its name it is always there and never null.
#pragma once

#include <sluice/json.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::rest {

struct Member {
  std::string name;
  std::string type;
  bool is_required = false;
};

struct Named {
  std::string_view name;
  std::string_view members;
  /// Another whose members it has too.
  std::string_view base;
};
using Schemas = std::vector<Named>;

/// These stand beside their routes.
extern const Schemas repair_schemas, start_trigger_schemas, insight_schemas, session_schemas;

/// They have spaces between them.
std::vector<Member> read_members(std::string_view members);

Json schema_of(std::string_view type);
Json object_schema(const std::vector<Member>& members);

/// The schema that a capitalised name stands for. `XPage` is a list's envelope around `X`. Throws std::logic_error for
/// a name that has none.
Json named_schema(std::string_view name);

}  // namespace sluice::rest
