#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "rest/api/call.hpp"
#include "rest/api/operation.hpp"

namespace sluice::rest {

/// Who may call a route. An administrator may call any that is declared.
enum class Access : std::uint8_t { undeclared, anyone, read, call, read_or_call, admin };

bool allows(Access access, Roles roles);
/// The names of the roles of which any one will do, the least first.
std::vector<std::string_view> roles_for(Access access);
/// Throws a Refusal with 403 that names the role that is missing.
void require_access(Access access, const Account& account);

struct Route {
  std::string_view method;
  /// Relative to a base. "{name}" stands for one segment, and a last "{name...}" for all that are left.
  std::string pattern;
  std::function<Response(const Call&)> answer;
  Access access = Access::undeclared;
  Operation operation;
};

using Routes = std::vector<Route>;

/// Finds the first route that fits a request. A HEAD takes the route of a GET.
class Router {
 public:
  struct Match {
    /// Null if no route fits.
    const Route* route = nullptr;
    std::vector<std::string> arguments;
    /// With no route, the methods that the path does have, as for an Allow header.
    std::string other_methods;
  };

  void add(Routes routes);
  Match match(std::string_view method, const std::vector<std::string>& path) const;

 private:
  struct Entry {
    Route route;
    std::vector<std::string> segments;
  };
  std::vector<Entry> entries_;
};

}  // namespace sluice::rest
