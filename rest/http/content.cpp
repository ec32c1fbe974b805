#include "rest/http/content.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>

namespace sluice::rest::http {
namespace {

/// Without its CRLF. The connection's budget bounds it.
std::optional<std::string> read_line(Connection& connection) {
  std::string line;
  char c = 0;
  while (connection.read(&c, 1) > 0 && c != '\n') {
    if (c == '\r') return connection.read(&c, 1) > 0 && c == '\n' ? std::optional(std::move(line)) : std::nullopt;
    line += c;
  }
  return std::nullopt;
}

std::optional<std::size_t> read_chunk_size(Connection& connection) {
  const auto line = read_line(connection);
  if (!line) return std::nullopt;
  std::size_t size = 0;
  const auto [end, error] = std::from_chars(line->data(), line->data() + line->size(), size, 16);
  const std::size_t extension = line->find_first_not_of(" \t", end - line->data());
  if (error != std::errc() || (extension != std::string::npos && (*line)[extension] != ';')) return std::nullopt;
  return size;
}

}  // namespace

bool read_exactly(Connection& connection, std::size_t length, const Receiver& receive) {
  std::array<char, 8192> buffer;
  while (length > 0) {
    const ssize_t count = connection.read(buffer.data(), std::min(buffer.size(), length));
    if (count <= 0 || !receive({buffer.data(), static_cast<std::size_t>(count)})) return false;
    length -= count;
  }
  return true;
}

bool read_chunks(Connection& connection, const Receiver& receive) {
  while (const auto size = read_chunk_size(connection)) {
    if (!read_exactly(connection, *size, receive) || read_line(connection) != "") break;
    if (*size == 0) return true;
  }
  return false;
}

}  // namespace sluice::rest::http
