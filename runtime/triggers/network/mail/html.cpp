#include "runtime/triggers/network/mail/html.hpp"

#include <glib.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "definitions/values/text.hpp"

namespace sluice::runtime::triggers::mail {
namespace {

namespace text = definitions::text;

constexpr std::array blocks{"br", "p",  "div", "li", "tr", "table",      "hr", "h1",
                            "h2", "h3", "h4",  "h5", "h6", "blockquote", "pre"};
constexpr std::array unseen{"script", "style", "title"};

/// From U+00A0 on.
constexpr std::string_view latin_names =
    "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3 acute "
    "micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring AElig "
    "Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash "
    "Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute "
    "ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc "
    "uuml yacute thorn yuml";

/// 0 if it is unknown.
gunichar character_named(std::string_view name) {
  static const auto named = [] {
    std::map<std::string_view, gunichar> all{
        {"amp", '&'},      {"lt", '<'},        {"gt", '>'},       {"quot", '"'},
        {"apos", '\''},    {"ndash", 0x2013},  {"mdash", 0x2014}, {"lsquo", 0x2018},
        {"rsquo", 0x2019}, {"ldquo", 0x201C},  {"rdquo", 0x201D}, {"bdquo", 0x201E},
        {"bull", 0x2022},  {"hellip", 0x2026}, {"euro", 0x20AC},  {"trade", 0x2122}};
    gunichar next = 0xA0;
    for (const std::string_view latin : text::split(latin_names, ' ')) all[latin] = next++;
    all["nbsp"] = ' ';
    return all;
  }();
  if (!text::take(name, '#')) return named.contains(name) ? named.at(name) : 0;
  const int base = text::take(name, 'x') ? 16 : 10;
  gunichar code = 0;
  std::from_chars(name.data(), name.data() + name.size(), code, base);
  return g_unichar_validate(code) != 0 ? code : 0;
}

/// Removes an entity from the front, or only its "&" if it is unknown, and returns what that stands for.
std::string take_entity(std::string_view& html) {
  const std::size_t end = html.substr(0, 12).find(';');
  const gunichar code = end == std::string_view::npos ? 0 : character_named(html.substr(1, end - 1));
  html.remove_prefix(code == 0 ? 1 : end + 1);
  std::array<char, 8> bytes{};
  g_unichar_to_utf8(code == 0 ? '&' : code, bytes.data());
  return bytes.data();
}

void skip_past(std::string_view& html, std::string_view end) {
  const auto found = std::ranges::search(html, end, {}, text::lower);
  html.remove_prefix(found.end() - html.begin());
}

/// Removes a tag or a comment from the front, with any content that is not shown, and returns the tag's name.
std::string take_tag(std::string_view& html) {
  if (html.starts_with("<!--")) {
    skip_past(html, "-->");
    return {};
  }
  const bool is_closing = html.starts_with("</");
  html.remove_prefix(is_closing ? 2 : 1);
  std::string name(html.substr(0, html.find_first_of(" \t\n/>")));
  std::ranges::transform(name, name.begin(), text::lower);
  if (!is_closing && std::ranges::contains(unseen, name)) skip_past(html, "</" + name);
  skip_past(html, ">");
  return name;
}

bool starts_with_tag(std::string_view html) {
  return html.size() > 1 && html[0] == '<' &&
         (g_ascii_isalpha(html[1]) || html[1] == '/' || html[1] == '!' || html[1] == '?');
}

}  // namespace

std::string text_in_html(std::string_view html) {
  std::string seen;
  const auto add_space = [&] {
    if (!seen.empty() && !g_ascii_isspace(seen.back())) seen += ' ';
  };
  while (!html.empty()) {
    if (starts_with_tag(html)) {
      const std::string name = take_tag(html);
      if (name == "td" || name == "th") add_space();
      if (!std::ranges::contains(blocks, name)) continue;
      if (seen.ends_with(' ')) seen.pop_back();
      if (name == "br" || !seen.ends_with('\n')) seen += '\n';
    } else if (html.front() == '&') {
      seen += take_entity(html);
    } else if (g_ascii_isspace(html.front())) {
      add_space();
      html.remove_prefix(1);
    } else {
      seen += html.front();
      html.remove_prefix(1);
    }
  }
  return std::string(text::trim(seen));
}

}  // namespace sluice::runtime::triggers::mail
