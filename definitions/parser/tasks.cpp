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

/// For work that Sluice cannot do itself.
Code delegate(const Reader& reader, const Reader& code, Node& node, std::string reason) {
  reader.file.process->delegated.emplace_back(&node, std::move(reason));
  return {.handler = node.id, .fields = read_fields(code, true)};
}

void make_triggerable(const Reader& reader, Node& node) {
  node.triggerable = true;
  if (!reader.xml.has_extension_attribute("callbackVariables")) return;
  node.callback_variables = split_list(reader.xml.extension("callbackVariables"));
  for (std::string& name : *node.callback_variables) name.erase(name.find_last_not_of(" \n\t") + 1);
  reader.file.process->limits_callback_variables = true;
}

ServiceTask with_result(const Reader& reader, Node& node, Code code) {
  if (reader.extension_flag("triggerable")) make_triggerable(reader, node);
  if (!node.async && !node.triggerable && !code.expression) reader.file.process->calls_in_step = true;
  ServiceTask task{std::move(code), reader.xml.extension("resultVariableName")};
  if (task.result_variable.empty()) task.result_variable = reader.xml.extension("resultVariable");
  task.result_reach = reach_of(reader.extension_flag("useLocalScopeForResultVariable"),
                               reader.extension_flag("storeResultVariableAsTransient"));
  return task;
}

ServiceTask read_external_task(const Reader& reader, const Reader& code, Node& node) {
  if (reader.extension_flag("triggerable")) make_triggerable(reader, node);
  ServiceTask task{.code = {.fields = read_fields(code, true)},
                   .topic = code.extension_expression("topic"),
                   .withholds_variables = code.extension_flag("doNotIncludeVariables")};
  if (!task.topic) reader.error("a task for external workers needs a topic");
  node.in = read_mappings(code, "externalWorkerInParameter");
  node.out = read_mappings(code, "externalWorkerOutParameter");
  if (node.type == "serviceTask") node.type = "externalWorkerServiceTask";
  return task;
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
  task.listeners = read_listeners(reader, "taskListener", {"create", "assignment", "complete", "delete", "all"});
  return task;
}

Details read_receive_task(const Reader& reader, Node& node) {
  const std::string& message = reader.xml.attribute("messageRef");
  if (reader.file.declared.contains(local_part(message)) && !message.empty()) {
    node.event = read_message(reader);
  } else if (!message.empty()) {
    reader.warning(
        fmt::format("messageRef '{}' names no <message> in this file, so only a trigger moves it on", message));
  }
  make_triggerable(reader, node);
  return ReceiveTask{};
}

Details read_work(const Reader& reader, const Reader& code, Node& node) {
  const std::string& type = code.xml.extension("type");
  const bool has_code = names_code(code.xml);
  if (type == "external-worker" || type == "external") return read_external_task(reader, code, node);
  if (auto built_in = read_built_in(code, type)) return with_result(reader, node, std::move(*built_in));
  if (!type.empty()) {
    return with_result(reader, node, delegate(reader, code, node, fmt::format("a task of type '{}'", type)));
  }
  if (!has_code && reader.xml.name != "serviceTask") {
    return with_result(reader, node, delegate(reader, code, node, fmt::format("a <{}>", reader.xml.name)));
  }
  ServiceTask task = with_result(reader, node, read_code(code, true));
  if (has_code && !task.result_variable.empty() && !task.code.expression) {
    reader.error("resultVariable needs an expression; a handler sets its variables itself");
  }
  return task;
}

Details read_service_task(const Reader& reader, Node& node) { return read_work(reader, reader, node); }

Details read_script_task(const Reader& reader, Node& node) {
  const std::string& language = reader.xml.attribute("scriptFormat");
  const std::string& script = reader.xml.child_text("script");
  if (!is_juel(language)) {
    Code bound = delegate(reader, reader, node, fmt::format("a script in '{}'", language));
    bound.fields.push_back({"script", Expression::literal(script)});
    if (const std::string& resource = reader.xml.extension("resource"); !resource.empty()) {
      bound.fields.push_back({"resource", reader.compile("resource", resource)});
    }
    bound.fields.push_back({"scriptFormat", Expression::literal(language)});
    return with_result(reader, node, std::move(bound));
  }
  if (script.empty()) reader.error("a script task needs a <script>");
  node.in = read_mappings(reader, "in");
  return with_result(reader, node, {.expression = reader.compile("script", script)});
}

Details read_call_activity(const Reader& reader, Node& node) {
  const xml::Element& xml = reader.xml;
  const std::string& binding = xml.extension("calledElementBinding");
  CallActivity call{.called = reader.compile("calledElement", xml.attribute("calledElement")),
                    .business_key = reader.extension_expression("businessKey"),
                    .instance_name = reader.extension_expression("processInstanceName"),
                    .id_variable = reader.extension_expression("idVariableName"),
                    .is_by_id = xml.extension("calledElementType") == "id",
                    .same_deployment = reader.extension_flag("sameDeployment") || binding == "deployment",
                    .inherits_business_key = reader.extension_flag("inheritBusinessKey"),
                    .out_is_local = reader.extension_flag("useLocalScopeForOutParameters"),
                    .completes_async = reader.extension_flag("completeAsync")};
  if (!call.called) reader.error("a call activity needs a calledElement: the id of the process to call");
  if (binding == "version") call.version = reader.extension_expression("calledElementVersion");
  if (binding == "versionTag") reader.error("calledElementBinding=\"versionTag\" is not supported; use \"version\"");
  for (const xml::Element* in : xml.extensions("in")) {
    if (in->has_attribute("businessKey"))
      call.business_key = reader.compile("businessKey", in->attribute("businessKey"));
  }
  read_in_and_out(reader, node);
  if (reader.extension_flag("inheritVariables")) node.in.insert(node.in.begin(), Mapping());
  reader.file.process->calls_in_step = true;
  return call;
}

}  // namespace sluice::definitions::parser
