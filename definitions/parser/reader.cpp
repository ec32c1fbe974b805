#include <fmt/core.h>

#include "definitions/parser/parser.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions::parser {
namespace {

bool to_flag(const Reader& reader, std::string_view name, const std::string& text, bool otherwise) {
  if (text.empty()) return otherwise;
  if (text == "1" || text::same_letters(text, "true")) return true;
  if (text == "0" || text::same_letters(text, "false")) return false;
  reader.error(fmt::format("{} must be true or false, not '{}'", name, text));
  return otherwise;
}

/// What every expression of a model goes through.
Expression admit(const Reader& reader, std::string_view what, Expression expression, bool takes_secrets) {
  if (expression.may_call_bean()) reader.file.process->calls_in_step = true;
  const auto use = expression.secret_use();
  if (use != Expression::SecretUse::none && !takes_secrets) {
    reader.error(
        fmt::format("{}: a secret can be used only in the URL, headers and body of an HTTP task, and the "
                    "subject, headers and body of a mail task",
                    what));
  } else if (use == Expression::SecretUse::mixed) {
    reader.error(
        fmt::format("{}: a secret must stand alone, as ${{secret:get('name')}}, or inside one url:encode or "
                    "json:encode",
                    what));
  }
  return expression;
}

}  // namespace

bool is_juel(const std::string& language) { return language.empty() || text::same_letters(language, "juel"); }

std::string local_part(const std::string& reference) { return reference.substr(reference.rfind(':') + 1); }

void File::report(Problem::Severity severity, int line, const std::string& id, const std::string& message) {
  constexpr std::size_t most = 1000;
  constexpr std::size_t longest = 1000;
  const bool is_error = severity == Problem::Severity::error;
  if (is_error && errors == most) throw xml::SyntaxError{line, fmt::format("reading ends here, after {} errors", most)};
  const std::size_t warnings = problems.size() - errors;
  if (!is_error && warnings == most) problems.push_back({severity, name, line, {}, "further warnings are left out"});
  if (!is_error && warnings >= most) return;
  errors += is_error ? 1 : 0;
  problems.push_back({severity, name, line, printable(id, max_id_length),
                      printable(message, longest) + (message.size() > longest ? "..." : "")});
}

void File::repeat(std::size_t bytes, const xml::Element& user) {
  repeated_bytes += bytes;
  if (!is_limited || repeated_bytes <= xml::max_file_size) return;
  throw xml::SyntaxError{user.line,
                         fmt::format("written out wherever they are used, this file's messages, signals, errors "
                                     "and event definitions would take more than {} MiB",
                                     xml::max_file_size >> 20U)};
}

std::string id_of(const xml::Element& element) { return printable(element.attribute("id"), max_id_length + 4); }

void Reader::error(const std::string& message) const { file.report(Problem::Severity::error, xml.line, id, message); }

void Reader::warning(const std::string& message) const {
  file.report(Problem::Severity::warning, xml.line, id, message);
}

bool Reader::flag(std::string_view name, bool otherwise) const {
  return to_flag(*this, name, xml.attribute(name), otherwise);
}

bool Reader::extension_flag(std::string_view name, bool otherwise) const {
  return to_flag(*this, name, xml.extension(name), otherwise);
}

Expression Reader::compile(std::string_view what, const std::string& text, bool takes_secrets) const {
  if (text.empty()) return {};
  try {
    return admit(*this, what, Expression::compile(text), takes_secrets);
  } catch (const InvalidArgument& problem) {
    error(fmt::format("{}: {}", what, problem.what()));
    return Expression::literal(text);
  }
}

Expression Reader::label(const std::string& text) const {
  try {
    return text.empty() ? Expression() : admit(*this, "name or description", Expression::compile(text), false);
  } catch (const InvalidArgument&) {
    return Expression::literal(text);
  }
}

Expression Reader::condition(std::string_view child_name) const {
  const xml::Element* child = xml.child(child_name);
  if (child == nullptr || child->text.empty()) return {};
  const Reader inner = inside(*child);
  const std::string& language = child->attribute("language");
  const bool has_delimiters = child->text.contains("${") || child->text.contains("#{");
  // Modelling tools stamp a default language, as a URI, on every expression.
  if (!is_juel(language) && !language.contains("://")) {
    inner.error(fmt::format("a condition in the language '{}' is not supported; write it as ${{...}}", language));
  } else if (!has_delimiters) {
    inner.error(fmt::format("the condition '{}' is plain text, which is never true or false; write it as ${{...}}",
                            printable(child->text, 80)));
  } else {
    return inner.compile("condition", child->text);
  }
  return Expression::literal(child->text);
}

}  // namespace sluice::definitions::parser
