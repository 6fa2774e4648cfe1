// A mistake is known by the rule that the parser is in, and by the tokens around the one that it could not take.
#include "frontend/syntax/syntax_advice.hpp"

namespace poly8::syntax {
namespace {

using enum TokenKind;
using Rules = Prog8Parser;

class Adviser {
public:
    Adviser(antlr4::Parser& parser, std::string_view text)
        : tokens(*parser.getTokenStream()), context(*parser.getContext()), text(text) {}

    const char* advise() const {
        for (const auto topic : {&Adviser::onConditional, &Adviser::onReference, &Adviser::onOperatorCase,
                                 &Adviser::onSubType, &Adviser::onComprehension, &Adviser::onGenericArguments})
            if (const char* advice = (this->*topic)()) return advice;
        return nullptr;
    }

private:
    // 0 is the faulty token, and -1 the one before it.
    const Token& token(int offset) const { return plain(tokens.LT(offset < 0 ? offset : offset + 1)); }
    TokenKind kind(int offset) const { return token(offset).kind; }
    bool isWordRef(int offset) const {
        return text.substr(token(offset).begin, token(offset).end - token(offset).begin) == "ref";
    }

    bool isIn(size_t rule) const { return context.getRuleIndex() == rule; }
    bool isDirectlyUnder(size_t rule) const {
        return context.parent != nullptr && static_cast<antlr4::RuleContext*>(context.parent)->getRuleIndex() == rule;
    }

    const char* onConditional() const {
        if (kind(0) == Conditional) {
            if (isIn(Rules::RuleStructure))
                return "'%if' cannot stand among a struct's fields; put the whole struct in each arm";
            if (isIn(Rules::RuleWhenStatement))
                return "'%if' cannot stand among the choices of a 'when'; put it in a choice, or around the 'when'";
            if (isIn(Rules::RuleEnumeration) || isIn(Rules::RuleMember))
                return "'%if' cannot stand among an enum's members; put the whole enum in each arm";
            return "'%if' chooses whole statements and declarations; a choice between values is written "
                   "'if condition then a else b'";
        }
        if (kind(-1) == ElseArm)
            return kind(0) == If ? "after the 'else' of a '%if', a further test is written 'else %if'"
                                 : "the 'else' of a '%if' needs braces: else { ... }";

        const bool lacksArm = (isIn(Rules::RuleGroup) || isIn(Rules::RuleModuleGroup)) && context.start == tokens.LT(1);
        if (lacksArm && (isDirectlyUnder(Rules::RuleConditional) || isDirectlyUnder(Rules::RuleModuleConditional))) {
            if (kind(0) == Assign) return "unexpected '='; a comparison is written '=='";
            if (kind(0) != OpenIndex) return "'%if' needs braces: %if condition { ... }";
            return "a condition cannot name an array type or index a list; give an array a 'T[]' parameter or a const";
        }

        // After `ubyte x` the `%` is the fault. After `x = 1` it is a remainder, and the fault is the `{`.
        const uint32_t start = plain(context.start).begin;
        const bool isPrefix =
            isIn(Rules::RulePrefix) && kind(0) == OpenBrace && start > 0 && text.substr(start - 1, 3) == "%if";
        if (isPrefix || (kind(0) == Percent && kind(1) == If))
            return "after an operand, '%if' is the operator '%' and 'if'; start a new line before it";
        return nullptr;
    }

    const char* onReference() const {
        if (isOneOf(kind(0), Ref, ConstRef)) {
            if (isIn(Rules::RuleStructure)) return "a 'ref' cannot be stored in a field; keep an index or a pointer";
            if (isIn(Rules::RuleArray)) return "the name after 'for' in a list is a constant; leave out 'ref'";
        }
        if (isIn(Rules::RuleReference)) {
            if (kind(0) == Tag) return "a 'ref' has no storage of its own, so it takes no tag";
            if (kind(0) == Comma) return "each 'ref' needs a declaration of its own";
            if (kind(-1) == Name) return "a 'ref' is bound where it is declared: ref TYPE name = place";
        }

        const bool followsRef = isWordRef(-1) && kind(-1) == TypeName;
        const bool followsArrow = kind(-1) == Arrow && kind(0) == Const && isWordRef(1);
        if ((followsRef && isOneOf(kind(-2), Arrow, Comma) && !isIn(Rules::RuleParameter)) || followsArrow)
            if (isIn(Rules::RuleSub) || isIn(Rules::RuleType) || isIn(Rules::RuleSignature))
                return "a 'ref' cannot be returned; return the value, or its index";

        if (kind(0) == Const && (isIn(Rules::RuleSignature) || isIn(Rules::RuleParameterType)))
            return "a parameter that is only read is written 'const ref TYPE name', or without 'const'";
        if (kind(0) == Const && kind(-1) == For)
            return "a loop variable that is only read is written 'for const ref name', or without 'const'";
        return nullptr;
    }

    const char* onOperatorCase() const {
        if (kind(-1) != Case || kind(1) != OpenParen) return nullptr;
        return "this operator can have no case; those that can are + - * / % << >> & | ^ < and ==";
    }

    const char* onSubType() const {
        if (kind(0) == Sub && isWordRef(-1)) return "a sub parameter cannot be a 'ref'; leave that out";
        const bool startsSubType =
            (kind(-1) == Sub && kind(0) == OpenParen) || (kind(0) == Sub && kind(1) == OpenParen);
        if (startsSubType) return "a sub needs a name before its '('; only a parameter can have the type 'sub(...)'";
        if (kind(-1) == SubType) return "a sub parameter is written 'sub(TYPES) name' or 'sub(TYPES) -> RESULT name'";

        if (isIn(Rules::RuleParameterType) && kind(0) == Name)
            return "'sub(...)' lists only types; leave out the parameter's name";
        if (isIn(Rules::RuleParameter) && kind(0) == Comma) {
            const auto* declared = static_cast<Rules::ParameterContext&>(context).declared;
            if (declared->returned != nullptr)
                return "a sub parameter has at most one result, and its name follows that";
        }
        return nullptr;
    }

    const char* onComprehension() const {
        if (!isIn(Rules::RuleArray)) return nullptr;
        if (kind(-1) == For && (kind(0) == TypeName || isBuiltInType(kind(0))))
            return "the name after 'for' in a list takes no type; cast it where it is used";

        if (static_cast<Rules::ArrayContext&>(context).over == nullptr) return nullptr;
        if (kind(0) == For) return "a list has one 'for'; put a list with the other in place of the value";
        if (kind(0) == If)
            return "a list made by 'for' cannot leave values out; choose a range or an array without them";
        if (kind(0) == Comma) return "a list made by 'for' has no other items; join it to another list with '+'";
        return nullptr;
    }

    const char* onGenericArguments() const {
        if (isIn(Rules::RuleTypeVariable) && kind(-1) == Assign)
            return "the default of a type variable is another type variable, and a constant has none";

        // `Queue<word, N + 1> keys` and `power<N - 1>(x)`: the operator has kept the `<` from opening a list.
        if (kind(0) != Less || !isOneOf(kind(-1), Name, TypeName)) return nullptr;
        for (int offset = 1; !isOneOf(kind(offset), Newline, End, Assign, OpenBrace); ++offset)
            if (isOneOf(kind(offset), Greater, ShiftRight) &&
                isOneOf(kind(offset + 1), Name, OpenParen, OpenBracket, Tag))
                return "an argument of a generic is a type, a literal or a name; put any other constant in parentheses";
        return nullptr;
    }

    antlr4::TokenStream& tokens;
    antlr4::ParserRuleContext& context;
    std::string_view text;
};

}  // namespace

const char* adviceOnAdditions(antlr4::Parser& parser, std::string_view text) { return Adviser(parser, text).advise(); }

}  // namespace poly8::syntax
