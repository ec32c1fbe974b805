#pragma once

#include <string_view>

namespace sluice::persistence {

/// A posted statement that begins with this may be merged with others of the same text. It must read nothing else than
/// the one row that it writes, whose key is ?1 and ?2, and be one of
///
///     INSERT INTO table VALUES (...)
///     UPDATE table SET ... WHERE root = ?1 AND ...
///     DELETE FROM table WHERE root = ?1 AND ...
///
/// A posted statement that does not name its table may overtake it, so no trigger, view or foreign key may link them.
constexpr std::string_view one_row = "/* row */ ";

}  // namespace sluice::persistence
