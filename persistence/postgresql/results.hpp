// From libpq's results to rows and errors.
#pragma once

#include <libpq-fe.h>

#include <exception>
#include <memory>
#include <string>

#include "persistence/database/connection.hpp"

namespace sluice::persistence::postgresql {

using Result = std::unique_ptr<PGresult, decltype([](PGresult* result) { PQclear(result); })>;

// Of types, as in pg_type.
constexpr Oid bool_type = 16, bytea_type = 17, int8_type = 20, int2_type = 21, int4_type = 23, text_type = 25;

/// PostgreSQL's text cannot hold NUL, so that is stored as a noncharacter and a digit, as is that noncharacter itself.
bool needs_escape(std::string_view text);
std::string escaped(std::string_view text);

void visit_rows(const PGresult& result, const Connection::Visitor& visit);
/// A StartOver, Busy, InvalidArgument or StorageError.
std::exception_ptr error_of(const PGresult& result, const std::string& database);

}  // namespace sluice::persistence::postgresql
