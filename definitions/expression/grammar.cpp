// The syntax. Once a rule has told the builder anything it either matches or throws, so nothing is parsed twice.
#include <tao/pegtl.hpp>

#include "definitions/expression/tree_builder.hpp"

namespace sluice::definitions::juel {
namespace {

using namespace tao::pegtl;
using Builder = TreeBuilder;

/// Matches the rules in turn, then passes their text to the builder.
template <auto Method, class... Rules>
struct Tell : seq<Rules...> {};

/// Throws, saying what was expected.
template <const std::string_view& What>
struct Missing : success {};

template <class Rule>
struct Action : nothing<Rule> {};

template <auto Method, class... Rules>
struct Action<Tell<Method, Rules...>> {
  static void apply(const auto& input, Builder& builder) { (builder.*Method)(input.string_view()); }
};

template <const std::string_view& What>
struct Action<Missing<What>> {
  static void apply(const auto& input, Builder& builder) { builder.fail_expecting(input.string_view(), What); }
};

constexpr std::string_view a_value = "a value";
constexpr std::string_view a_name = "a name";
constexpr std::string_view a_quote = "a closing quote";
constexpr std::string_view a_colon = "':'";
constexpr std::string_view a_parenthesis = "')'";
constexpr std::string_view a_bracket = "']'";
constexpr std::string_view a_brace = "an operator or '}'";

struct Blanks : star<space> {};
template <char C>
struct Sign : seq<one<C>, Blanks> {};
template <class Rule, const std::string_view& What>
struct Expect : sor<Rule, Missing<What>> {};
template <auto Method, class... Rules>
struct Token : seq<Tell<Method, Rules...>, Blanks> {};
template <auto End, class... Rules>
struct Group : seq<Tell<&Builder::begin>, Rules..., Tell<End>> {};

struct Letter : sor<alpha, one<'_', '$'>, utf8::range<0xA1, 0x10FFFF>> {};
struct Word : seq<Letter, star<sor<Letter, digit>>> {};
template <char... Cs>
struct Keyword : seq<string<Cs...>, not_at<sor<Letter, digit>>> {};

struct Exponent : seq<one<'e', 'E'>, opt<one<'+', '-'>>, plus<digit>> {};
struct Number : seq<sor<seq<plus<digit>, opt<one<'.'>, star<digit>>>, seq<one<'.'>, plus<digit>>>, opt<Exponent>> {};
template <char Quote>
struct Quoted : seq<one<Quote>, star<sor<seq<one<'\\'>, any>, not_one<Quote>>>, Expect<one<Quote>, a_quote>> {};

struct Prefix : sor<one<'-', '!'>, Keyword<'n', 'o', 't'>, Keyword<'e', 'm', 'p', 't', 'y'>> {};
/// The builder knows which of these are operators.
struct Infix
    : sor<two<'&'>, two<'|'>, seq<one<'<', '>', '=', '!'>, opt<one<'='>>>, one<'*', '/', '%', '+', '-'>, Word> {};

struct Whole;
struct Arguments : seq<Sign<'('>, Group<&Builder::end_arguments, opt<not_at<one<')'>>, list<Whole, Sign<','>>>>,
                       Expect<Sign<')'>, a_parenthesis>> {};
struct FunctionName : seq<Word, opt<Blanks, Sign<':'>, Word>, at<Blanks, one<'('>>> {};
/// `mail.header.X-Order-Id`. Only a start trigger's headers have hyphens, so that `order.header.sum-tax` subtracts.
struct HeaderOwner : sor<TAO_PEGTL_STRING("mail"), TAO_PEGTL_STRING("queue")> {};
struct Header
    : seq<HeaderOwner, TAO_PEGTL_STRING(".header."), Word, one<'-'>, Word, star<one<'-'>, plus<sor<Letter, digit>>>> {};
struct Primary : sor<Token<&Builder::number, Number>, Token<&Builder::string, sor<Quoted<'\''>, Quoted<'"'>>>,
                     Token<&Builder::dotted_name, Header>, seq<Token<&Builder::function, FunctionName>, Arguments>,
                     Token<&Builder::word, Word>, seq<Sign<'('>, Whole, Expect<Sign<')'>, a_parenthesis>>> {};
struct Member : seq<Sign<'.'>, Expect<Token<&Builder::member, Word>, a_name>> {};
struct Index : seq<Sign<'['>, Group<&Builder::end_index, Whole>, Expect<Sign<']'>, a_bracket>> {};
struct Term : Group<&Builder::end_operand, star<Token<&Builder::prefix, Prefix>>, Expect<Primary, a_value>,
                    star<sor<seq<Member, opt<Arguments>>, Index>>> {};
struct Chain : Group<&Builder::end_chain, list<Term, Token<&Builder::infix, Infix>>> {};
struct Whole : seq<Tell<&Builder::begin_expression>, Chain, star<Sign<'?'>, Whole, Expect<Sign<':'>, a_colon>, Chain>,
                   Tell<&Builder::end_expression>> {};

struct Opening : seq<one<'$', '#'>, one<'{'>> {};
struct PlainText : plus<sor<seq<one<'\\'>, Opening>, seq<not_at<Opening>, any>>> {};
struct Source
    : star<sor<seq<Opening, Blanks, Whole, Expect<one<'}'>, a_brace>>, Tell<&Builder::plain_text, PlainText>>> {};

}  // namespace

Program parse(std::string_view source) {
  Builder builder(source);
  memory_input<tracking_mode::lazy, eol::lf, const char*> input(source.data(), source.size(), "");
  tao::pegtl::parse<Source, Action>(input, builder);
  return builder.finish();
}

}  // namespace sluice::definitions::juel
