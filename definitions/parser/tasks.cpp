#include <fmt/core.h>

#include "definitions/parser/parser.hpp"

namespace sluice::definitions::parser {
namespace {

/// Splits at the commas that stand outside any braces or brackets.
std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items(1);
  int depth = 0;
  for (const char c : text) {
    depth += static_cast<int>(c == '{' || c == '(') - static_cast<int>(c == '}' || c == ')');
    if (c == ',' && depth == 0) {
      items.emplace_back();
    } else if (!items.back().empty() || (c != ' ' && c != '\n' && c != '\t')) {
      items.back() += c;
    }
  }
  std::erase(items, "");
  return items;
}

std::string assignment_of(const xml::Element& role) {
  const xml::Element* assignment = role.child("resourceAssignmentExpression");
  return assignment != nullptr ? assignment->child_text("formalExpression") : "";
}

void read_candidates(const Reader& reader, UserTask& task) {
  const auto add = [&](std::vector<Expression>& list, const std::string& text) {
    list.push_back(reader.compile("candidate", text));
  };
  for (const auto& user : split_list(reader.xml.extension("candidateUsers"))) add(task.candidate_users, user);
  for (const auto& group : split_list(reader.xml.extension("candidateGroups"))) add(task.candidate_groups, group);
  for (const xml::Element* role : reader.xml.all("potentialOwner")) {
    for (const std::string& item : split_list(assignment_of(*role))) {
      const bool is_user = item.starts_with("user(");
      const auto open = item.find('(') + 1;
      const bool is_wrapped = is_user || item.starts_with("group(");
      add(is_user ? task.candidate_users : task.candidate_groups,
          is_wrapped ? item.substr(open, item.rfind(')') - open) : item);
    }
  }
}

}  // namespace

Details read_user_task(const Reader& reader, Node& node) {
  UserTask task{.name = reader.label(node.name),
                .description = reader.label(reader.xml.child_text("documentation")),
                .assignee = reader.extension_expression("assignee"),
                .owner = reader.extension_expression("owner"),
                .due_date = reader.extension_expression("dueDate"),
                .priority = reader.extension_expression("priority"),
                .form_key = reader.extension_expression("formKey"),
                .category = reader.extension_expression("category"),
                .id_variable = reader.extension_expression("taskIdVariableName"),
                .completer_variable = reader.extension_expression("taskCompleterVariableName")};
  if (const xml::Element* performer = reader.xml.child("humanPerformer"); performer != nullptr && !task.assignee) {
    task.assignee = reader.compile("humanPerformer", assignment_of(*performer));
  }
  read_candidates(reader, task);
  return task;
}

Details read_receive_task(const Reader& reader, Node& node) {
  if (!reader.xml.attribute("messageRef").empty()) reader.error("messageRef is not supported on <receiveTask>");
  node.triggerable = true;
  return ReceiveTask{};
}

Details read_service_task(const Reader& reader, Node& node) {
  node.triggerable = reader.extension_flag("triggerable");
  if (const std::string& type = reader.xml.extension("type"); !type.empty()) {
    reader.error(fmt::format("a service task of type '{}' is not supported", type));
    return ServiceTask{};
  }
  ServiceTask task{read_code(reader, true), reader.xml.extension("resultVariableName")};
  if (task.result_variable.empty()) task.result_variable = reader.xml.extension("resultVariable");
  if (!task.result_variable.empty() && !task.code.expression) {
    reader.error("resultVariable needs an expression; a handler sets its variables itself");
  }
  const bool is_local = reader.extension_flag("useLocalScopeForResultVariable");
  if (reader.extension_flag("storeResultVariableAsTransient")) {
    task.result_reach = is_local ? Reach::transient_local : Reach::transient;
  } else if (is_local) {
    task.result_reach = Reach::local;
  }
  if (!node.async && !node.triggerable && !task.code.expression) reader.file.process->calls_in_step = true;
  return task;
}

}  // namespace sluice::definitions::parser
