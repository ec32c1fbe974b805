#include "completion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

namespace sluice::cli {
namespace {

// bash cuts words at = and :, so the script puts them together again, and trims the answers to the last piece.
constexpr std::string_view bash_script = R"sh(_sluice() {
  local words=() word kind before at
  for ((at = 1; at <= COMP_CWORD; at++)); do
    word=${COMP_WORDS[at]}
    if ((at > 1)) && [[ -n $word && ($word =~ ^[=:]+$ || ${COMP_WORDS[at - 1]} =~ ^[=:]+$) ]]; then
      words[${#words[@]} - 1]+=$word
    else
      words+=("$word")
    fi
  done
  before=${words[${#words[@]} - 1]%"$2"}
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\t' read -r word _; do COMPREPLY+=("${word#"$before"}"); done
  } < <("${1/#\~/$HOME}" __complete "${words[@]}" 2>/dev/null)
  case $kind in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
  esac
}
complete -F _sluice sluice
)sh";

constexpr std::string_view zsh_script = R"sh(#compdef sluice
_sluice() {
  local -a lines
  lines=("${(@f)$(${~words[1]} __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
  case $lines[1] in
    files) compset -P 1 '--*='; _files ;;
    folders) compset -P 1 '--*='; _files -/ ;;
    *) lines=("${(@)${(@)lines[2,-1]}/$'\t'/:}"); _describe sluice lines ;;
  esac
}
if [[ $funcstack[1] == _sluice ]]; then _sluice "$@"; else compdef _sluice sluice; fi
)sh";

constexpr std::string_view fish_script = R"sh(function __sluice_ask
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    $words[1] __complete $words[2..] "$last" 2>/dev/null
end
complete -c sluice -f -a '(__sluice_ask)[2..]'
complete -c sluice -F -n 'contains -- (__sluice_ask)[1] files folders'
)sh";

using Option = Outline::Option;

bool is_positional(const Option& option) { return !option.name.starts_with('-'); }

const Option* option_named(const Outline& command, std::string_view name) {
  const auto found = std::ranges::find(command.options, name, &Option::name);
  return found == command.options.end() || is_positional(*found) ? nullptr : &*found;
}

/// Where the finished words have led.
struct Place {
  const Outline* command = nullptr;
  /// The option whose value comes next.
  const Option* awaited = nullptr;
  std::size_t positionals = 0;

  void take(const std::string& word) {
    const auto inner = std::ranges::find(command->commands, word, &Outline::name);
    if (awaited != nullptr) {
      awaited = nullptr;
    } else if (word.starts_with('-')) {
      const Option* option = option_named(*command, word);
      if (option != nullptr && !option->placeholder.empty()) awaited = option;
    } else if (inner != command->commands.end()) {
      command = &*inner;
    } else {
      ++positionals;
    }
  }

  const Option* next_positional() const {
    std::size_t passed = 0;
    for (const Option& option : command->options) {
      if (is_positional(option) && (option.is_repeated || passed++ == positionals)) return &option;
    }
    return nullptr;
  }
};

std::string_view kind_of(const Option& option) {
  constexpr auto files = std::to_array<std::string_view>({"FILE", "PATH", "DB", "FROM"});
  if (std::ranges::contains(files, option.placeholder)) return "files";
  return option.placeholder == "DIR" ? "folders" : "words";
}

std::string offer(std::string_view typed, const std::string& word, std::string_view help) {
  return word.starts_with(typed) ? fmt::format("{}\t{}\n", word, help) : "";
}

/// `lead` is "--name=" if the value stands in one word with its option.
std::string values_of(const Option& option, std::string_view typed, const std::string& lead = {}) {
  std::string answer = fmt::format("{}\n", kind_of(option));
  for (const std::string& choice : option.choices) answer += offer(typed, lead + choice, option.help);
  return answer;
}

}  // namespace

std::string_view completion_script(std::string_view shell) {
  if (shell == "bash") return bash_script;
  return shell == "zsh" ? zsh_script : fish_script;
}

std::string complete(const Outline& program, const std::vector<std::string>& words) {
  const std::string typed = words.empty() ? "" : words.back();
  Place place{&program};
  for (const std::string& word : std::span(words).first(std::max<std::size_t>(words.size(), 1) - 1)) place.take(word);
  if (place.awaited != nullptr) return values_of(*place.awaited, typed);

  const Outline& command = *place.command;
  if (const std::size_t equals = typed.find('='); equals != std::string::npos) {
    if (const Option* option = option_named(command, typed.substr(0, equals))) {
      return values_of(*option, typed, typed.substr(0, equals + 1));
    }
  }
  std::string answer = "words\n";
  if (!typed.starts_with('-')) {
    if (const Option* positional = place.next_positional()) return values_of(*positional, typed);
    for (const Outline& inner : command.commands) answer += offer(typed, inner.name, inner.help);
    if (!command.commands.empty()) return answer;
  }
  for (const Option& option : command.options) {
    if (!is_positional(option)) answer += offer(typed, option.name, option.help);
  }
  return answer;
}

}  // namespace sluice::cli
