#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "definitions/expression/tree.hpp"

namespace sluice::definitions::juel {

/// Throws InvalidArgument, naming the position.
Program parse(std::string_view source);

/// Builds the tree on a stack as the grammar matches. Each `token` is the part of the source that was matched. What
/// was pushed between a `begin` and an `end_` becomes one node.
class TreeBuilder {
 public:
  explicit TreeBuilder(std::string_view source) : source_(source) {}

  Program finish();
  [[noreturn]] void fail(std::string_view token, std::string_view cause) const;
  [[noreturn]] void fail_expecting(std::string_view token, std::string_view expected) const;

  void plain_text(std::string_view token);
  void number(std::string_view token);
  void string(std::string_view token);
  /// A name, `true`, `false` or `null`.
  void word(std::string_view token);
  void dotted_name(std::string_view token);
  void function(std::string_view token);
  void member(std::string_view token);
  void prefix(std::string_view token);
  void infix(std::string_view token);

  void begin(std::string_view token);
  void begin_expression(std::string_view token);
  void end_expression(std::string_view token);
  void end_chain(std::string_view token);
  void end_operand(std::string_view token);
  void end_index(std::string_view token);
  /// Gives the arguments to the function or member before them.
  void end_arguments(std::string_view token);

 private:
  std::vector<Node> take_group();

  std::string_view source_;
  std::vector<Node> nodes_;
  std::vector<std::size_t> groups_;
  /// The operators whose right operand is still being read.
  std::vector<Operator> operators_;
  std::size_t depth_ = 0;
  bool literal_ = true;
};

}  // namespace sluice::definitions::juel
