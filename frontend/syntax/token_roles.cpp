// Does the looking ahead that keeps the grammar LL(1). In one pass over the scanner's tokens it
//  - drops the line ends that only continue a line,
//  - gives signs after an operand their own kinds, so that `a - b` and `a  -b`, `f(x)` and `(x)` differ,
//  - finds type names and type arguments, and
//  - promotes words such as `generic` and `step` where they cannot be ordinary names.
// It never reports: whatever it cannot place, it passes on for the parser to refuse.
#include "frontend/syntax/token_roles.hpp"

#include <algorithm>

namespace poly8::syntax {
namespace {

using enum TokenKind;

constexpr size_t kNone = SIZE_MAX;

bool endsOperand(TokenKind kind) {
    return isOneOf(kind, Name, TypeName, Integer, Real, Text, Character, True, False, CloseParen, CloseBracket,
                   CloseTypes, Dereference) ||
           isBuiltInType(kind);
}

bool startsOperand(TokenKind kind) {
    return isOneOf(kind, Name, Integer, Real, Text, Character, True, False, OpenParen, OpenBracket, At, Pointer, Plus,
                   Minus, Tilde, Not, Ampersand, TypedAddress, LsbAddress, MsbAddress, If, Invalid) ||
           isFlagTest(kind);
}

bool isInfix(TokenKind kind) {
    return isOneOf(kind, Star, Slash, Percent, Add, Subtract, ShiftLeft, ShiftRight, BitAnd, Caret, Bar, Less, Greater,
                   LessEqual, GreaterEqual, Equal, NotEqual, To, Downto, Step, In, NotIn, And, Or, Xor, As);
}

struct Role {
    TokenKind plain;
    TokenKind afterOperand;
};

constexpr Role kRoles[] = {
    {Plus, Add}, {Minus, Subtract}, {Ampersand, BitAnd}, {OpenParen, OpenCall}, {OpenBracket, OpenIndex}};

// What may follow a type's name and arguments.
enum class TypeShape : uint8_t { Bare, Declared, InSignature };  // nothing, brackets, stars and brackets

class Roles {
public:
    Roles(Tokens scanned, std::string_view text)
        : input(std::move(scanned)), text(text), partner(input.size(), 0), isComparison(input.size()) {}

    Tokens run() {
        pairBrackets();
        output.reserve(input.size() + input.size() / 16);
        for (; kind(at) != End; ++at) place();
        output.push_back(input.back());
        return std::move(output);
    }

private:
    // ---- Looking around

    TokenKind kind(size_t index) const { return index < input.size() ? input[index].kind : End; }
    TokenKind previous() const { return output.empty() ? Newline : output.back().kind; }
    bool touchesNext(size_t index) const { return input[index].end == input[index + 1].begin; }
    size_t skipNewline(size_t index) const { return kind(index) == Newline ? index + 1 : index; }

    bool isWord(size_t index, std::string_view word) const {
        return kind(index) == Name && text.substr(input[index].begin, input[index].end - input[index].begin) == word;
    }

    // Steps over a token, or over brackets and all within them.
    size_t after(size_t index) const {
        return std::max<size_t>(index, index < partner.size() ? partner[index] : 0) + 1;
    }

    bool endsLine(size_t index) const { return isOneOf(kind(index), Newline, End, OpenBrace, CloseBrace); }

    // A bracket that is not closed before the next brace has no partner, and so hides no line ends.
    void pairBrackets() {
        std::vector<uint32_t> open;
        for (size_t index = 0; index < input.size(); ++index) {
            const TokenKind current = kind(index);
            if (isOneOf(current, OpenParen, OpenBracket)) open.push_back(index);
            if (isOneOf(current, OpenBrace, CloseBrace)) open.clear();
            if (!isOneOf(current, CloseParen, CloseBracket) || open.empty()) continue;
            if ((kind(open.back()) == OpenParen) == (current == CloseParen)) partner[open.back()] = index;
            open.pop_back();
        }
    }

    // ---- Types

    // The index after the type that starts at `index`, or kNone. With `mark`, its tokens get their roles.
    size_t type(size_t index, TypeShape shape, bool mark) {
        index = typeName(index, mark);
        if (index == kNone) return kNone;
        if (const size_t end = isBuiltInType(kind(index - 1)) ? kNone : typeArguments(index, mark); end != kNone)
            index = end;
        return afterShape(index, shape);
    }

    // As far as a type's arguments.
    size_t typeName(size_t index, bool mark) {
        while (kind(index) == Pointer) ++index;
        if (isBuiltInType(kind(index))) return index + 1;
        if (!isOneOf(kind(index), Name, TypeName)) return kNone;
        if (mark) input[index].kind = TypeName;
        return afterPath(index);
    }

    size_t afterShape(size_t index, TypeShape shape) const {
        while (shape == TypeShape::InSignature && kind(index) == Star) ++index;
        while (shape != TypeShape::Bare && kind(index) == OpenBracket) index = after(index);
        return index;
    }

    size_t afterPath(size_t index) const {
        while (kind(index + 1) == Dot && kind(index + 2) == Name) index += 2;
        return index + 1;
    }

    // It keeps its own stack, so that any depth gets to the parser, which names the limit.
    size_t typeArguments(size_t first, bool mark) {
        if (kind(first) == OpenTypes) return after(first);
        if (kind(first) != Less || isComparison[first] || (mark && typeArguments(first, false) == kNone)) return kNone;

        std::vector<size_t> open = {first};
        for (size_t index = typeName(first + 1, mark); index != kNone; index = typeName(index + 1, mark)) {
            if (kind(index) == Less && !isBuiltInType(kind(index - 1))) {
                open.push_back(index);
                continue;
            }

            if (kind(index) == OpenTypes) index = after(index);
            for (index = afterShape(index, TypeShape::InSignature); kind(index) == Greater;) {
                if (mark) markPair(open.back(), index);
                open.pop_back();
                if (open.empty()) return index + 1;
                index = afterShape(index + 1, TypeShape::InSignature);
            }
            if (kind(index) != Comma) break;
        }

        // Remembered, or a long chain of `<` would be searched again from each.
        for (const size_t each : open) isComparison[each] = true;
        return kNone;
    }

    void markPair(size_t open, size_t close) {
        input[open].kind = OpenTypes;
        input[close].kind = CloseTypes;
        partner[open] = close;
    }

    bool startsDeclaration(size_t index) { return isOneOf(kind(type(index, TypeShape::Declared, false)), Name, Tag); }

    void markDeclaration(size_t index) {
        if (startsDeclaration(index)) declaredName = type(index, TypeShape::Declared, true);
    }

    // ---- Headers of subs

    bool promote(size_t index, std::string_view word, TokenKind role) {
        if (!isWord(index, word)) return false;
        input[index].kind = role;
        return true;
    }

    bool promoteClause(size_t index, std::string_view word, TokenKind role) {
        return kind(index + 1) == OpenParen && promote(index, word, role);
    }

    // From a word such as `sub` to the end of its header.
    void markHeader() {
        size_t open = at + 1;
        if (kind(open) == Tag) afterBank = afterPath(open + 1);
        if (kind(at) == Extsub)
            while (kind(open) != Assign && !endsLine(open)) open = after(open);
        while (kind(open) != OpenParen && !endsLine(open)) ++open;
        if (kind(open) != OpenParen) return;
        const size_t close = partner[open];
        for (size_t index = open; index < close; index = index == open ? index + 1 : after(index))
            if (index == open || kind(index) == Comma) type(skipNewline(index + 1), TypeShape::InSignature, true);
        for (size_t index = after(open); index != kNone;) index = markClause(skipNewline(index));
    }

    // The index after a clause of a header, or kNone if none starts here.
    size_t markClause(size_t index) {
        if (promoteClause(index, "clobbers", Clobbers) || promoteClause(index, "generic", Generic))
            return after(index + 1);
        if (promoteClause(index, "requires", Requires)) {
            for (size_t inner = index + 2; inner < partner[index + 1]; inner = after(inner))
                if (kind(inner) == OpenParen) type(inner + 1, TypeShape::InSignature, true);
            return after(index + 1);
        }
        if (!isAssignment(kind(index + 1)) && !isOneOf(kind(index + 1), Colon, OpenParen) &&
            promote(index, "reentrant", Reentrant))
            return index + 1;
        if (kind(index) != Arrow) return kNone;
        do {
            index = type(skipNewline(index + 1), TypeShape::InSignature, true);
            while (kind(index) == Tag) ++index;
        } while (kind(index) == Comma);
        return index;
    }

    // ---- Names

    bool atStatementStart() const {
        if (brackets.size() > 1 || at <= declaredName) return false;
        return endsOperand(previous()) ||
               isOneOf(previous(), Newline, OpenBrace, CloseBrace, Label, Private, Public, Inline, Assembly,
                       SkippedBody, Nothing, Increment, Decrement, Break, Continue);
    }

    // on INDEX goto (...), on INDEX call (...)
    bool promoteOn() {
        if (!isWord(at, "on") || !startsOperand(kind(at + 1))) return false;
        for (size_t index = after(at + 1); !endsLine(index) && !isAssignment(kind(index)) && !isWord(index, "on");
             index = after(index)) {
            if (kind(skipNewline(index + 1)) != OpenParen || kind(index - 1) == Dot) continue;
            if (kind(index) == Goto || promote(index, "call", Call)) return promote(at, "on", On);
        }
        return false;
    }

    bool promoteStatementWord() {
        const TokenKind next = kind(at + 1);
        const bool wordFollows = next == Name || isReservedWord(next);
        if (wordFollows || isOneOf(next, Pointer, Ampersand)) {
            if (!isAssignment(kind(at + 2)) && kind(at + 2) != Dot && promote(at, "public", Public)) return true;
        }
        if ((isOneOf(next, Sub, Asmsub) || isWord(at + 1, "case")) && promote(at, "inline", Inline)) return true;
        if (isOneOf(next, Name, Tag) && promote(at, "var", Var)) return true;
        if (next == Name)
            return promote(at, "enum", Enum) || promote(at, "overload", Overload) || promote(at, "case", Case) ||
                   promote(at, "type", Type);
        const size_t afterSign = next == Greater && kind(at + 2) == Assign ? at + 3 : at + 2;
        const bool signFollows = isInfix(next) || isOneOf(next, Plus, Minus);
        return signFollows && kind(afterSign) == OpenParen && promote(at, "case", Case);
    }

    void placeName() {
        if (previous() == Dot) {
            markTypeArguments(at + 1);
            return;
        }
        const TokenKind next = kind(at + 1);
        if (endsOperand(previous()) && at > declaredName && inRange && startsOperand(next) && promote(at, "step", Step))
            return;
        if (next == Colon && kind(skipNewline(at + 2)) != OpenBracket) {
            input[at].kind = isOneOf(kind(at + 2), Text, Character) ? Encoding : Label;
            return;
        }
        const bool startsStatement = atStatementStart();
        if ((startsStatement || isOneOf(previous(), Else, Arrow, ElseChoice, Do, Defer)) && promoteOn()) return;
        if (startsStatement && promoteStatementWord()) return;
        if (startsStatement) markDeclaration(at);
        if (kind(at) != Name) return;
        const size_t end = type(at, TypeShape::Bare, false);
        if (kind(end) == Colon && kind(skipNewline(end + 1)) == OpenBracket)
            type(at, TypeShape::Bare, true);
        else
            markTypeArguments(at + 1);
    }

    // In an expression: zero<word>(), sizeof(Pair<A, B>), offsetof(Pair<A, B>.first)
    void markTypeArguments(size_t open) {
        if (kind(open) == Less && isOneOf(kind(typeArguments(open, false)), OpenParen, CloseParen, Dot))
            typeArguments(open, true);
    }

    // ---- Line ends

    bool startsChoice(size_t index) const {
        while (!endsLine(index) && kind(index) != Arrow) index = after(index);
        return kind(index) == Arrow;
    }

    // `&Name other` could be an address and the next statement, so it is a declaration only where one may start.
    bool startsMappedVariable(size_t index) {
        if (kind(index + 1) == Pointer || isBuiltInType(kind(index + 1))) return true;
        const bool startsStatement =
            (index == at && previous() == Label) || isOneOf(kind(index - 1), Newline, OpenBrace, CloseBrace, Private,
                                                            Public, Assembly, Increment, Decrement, Break, Continue);
        return startsStatement && startsDeclaration(index + 1);
    }

    bool continuesLine() {
        const TokenKind before = previous();
        const TokenKind next = kind(at + 1);
        if (brackets.size() > 1 || isInfix(before)) return true;
        if (isOneOf(before, Newline, OpenBrace, Comma, Else, Then, Arrow, Call)) return true;
        if (isOneOf(next, OpenBrace, CloseBrace, Comma, Until, Then, Arrow, Clobbers, Generic, Requires, Reentrant))
            return true;
        if (next == Else) return kind(at + 2) != Arrow;
        if (!endsOperand(before))
            return (next == OpenBracket && isOneOf(before, Assign, Colon)) ||
                   (next == OpenParen && isOneOf(before, Goto, Directive));
        if (isOneOf(next, Plus, Minus)) return !startsChoice(at + 1);
        if (next == Ampersand) return !startsMappedVariable(at + 1);
        return isInfix(next) || (next == Not && kind(at + 2) == In);
    }

    // `repeat x++` and `repeat if done break` have a body and no count.
    bool countFollows() const {
        if (!startsOperand(kind(at + 1)) || kind(at + 1) == If || isFlagTest(kind(at + 1))) return false;
        size_t end = kind(at + 1) == Name ? afterPath(at + 1) : at + 2;
        while (isOneOf(kind(end), OpenParen, OpenBracket, Pointer, Dot)) end = kind(end) == Dot ? end + 2 : after(end);
        return !isAssignment(kind(end)) && kind(skipNewline(end)) != CloseBrace;
    }

    // ---- Output

    void absorbNext(Token& token, TokenKind combined) {
        token.kind = combined;
        token.end = input[++at].end;
    }

    void joinGreater(Token& token) {
        if (kind(at + 1) == Greater && touchesNext(at)) absorbNext(token, ShiftRight);
        if (kind(at + 1) == Assign && touchesNext(at))
            absorbNext(token, token.kind == Greater ? GreaterEqual : ShiftRightAssign);
    }

    void placeSign(Token& token) {
        const TokenKind before = previous();
        if (token.kind == Ampersand && startsMappedVariable(at)) return markDeclaration(at + 1);
        if (token.kind == Minus && at == afterBank) return;
        if (token.kind == OpenParen) {
            if (!isOneOf(before, Name, CloseTypes, Directive)) return;
        } else if (!endsOperand(before) ||
                   (token.kind == OpenBracket && isOneOf(before, Integer, Real, Character, Text, True, False))) {
            return;
        }
        token.kind = std::ranges::find(kRoles, token.kind, &Role::plain)->afterOperand;
    }

    void placePointer(Token& token) {
        if (previous() == Pointer) return;
        if (endsOperand(previous()) && (touchesNext(at - 1) || type(at, TypeShape::Bare, false) == kNone))
            token.kind = Dereference;
        else if (const size_t end = type(at, TypeShape::Declared, true); end != kNone && previous() != As)
            declaredName = end;
    }

    void place() {
        if (kind(at) == Name) placeName();
        Token token = input[at];
        bool valueFollows = true;
        switch (token.kind) {
            case Newline:
                if (continuesLine()) return;
                inRange = false;
                break;
            case Comma:
                if (isOneOf(kind(skipNewline(at + 1)), CloseBracket, CloseParen, CloseBrace) && endsOperand(previous()))
                    return;
                break;
            case Label:
            case Encoding: ++at; break;
            case Plus:
            case Minus:
            case Ampersand:
            case OpenParen:
            case OpenBracket: placeSign(token); break;
            case Pointer: placePointer(token); break;
            case Greater: joinGreater(token); break;
            case Not:
                if (kind(at + 1) == In) absorbNext(token, NotIn);
                break;
            case Else:
                if (kind(at + 1) == Arrow) absorbNext(token, ElseChoice);
                break;
            case As: type(skipNewline(at + 1), TypeShape::Bare, true); break;
            case Type: type(at + 3, TypeShape::Bare, true); break;
            case Const: markDeclaration(at + 1); break;
            case For:
                markDeclaration(at + 1);
                inRange = true;
                break;
            case To:
            case Downto: inRange = true; break;
            case Struct: promoteClause(at + 2, "generic", Generic); break;
            case Sub:
            case Asmsub:
            case Extsub:
            case Overload:
            case Case: markHeader(); break;
            case Return: valueFollows = startsOperand(kind(at + 1)); break;
            case Repeat: valueFollows = countFollows(); break;
            case Directive: valueFollows = argumentsFollow(token); break;
            default:
                if (isBuiltInType(token.kind) && previous() != As && previous() != Pointer)
                    declaredName = type(at, TypeShape::Declared, false);
        }
        emit(token);
        if (!valueFollows) emit({Nothing, token.end, token.end});
    }

    bool argumentsFollow(const Token& directive) const {
        const std::string_view name = text.substr(directive.begin, directive.end - directive.begin);
        return !name.starts_with("%breakpoint") &&
               startsOperand(kind(name == "%jmptable" ? skipNewline(at + 1) : at + 1));
    }

    void emit(const Token& token) {
        if (at == brackets.back().close) brackets.pop_back();
        findIfValue(token);
        output.push_back(token);
        if (partner[at] != 0 && token.kind != OpenTypes) brackets.push_back({.close = partner[at]});
    }

    // In `if a < 0  -a else a`, only the `else` shows that the last sign was the start of a value.
    void findIfValue(const Token& token) {
        Level& level = brackets.back();
        if (token.kind == If) {
            level.inCondition = true;
            level.valueStart = kNone;
        } else if (!level.inCondition) {
            return;
        } else if (isOneOf(token.kind, Add, Subtract, BitAnd)) {
            level.valueStart = output.size();
        } else if (isOneOf(token.kind, OpenCall, OpenIndex)) {
            if (output.back().end != token.begin) level.valueStart = output.size();
        } else if (token.kind == Else && level.valueStart != kNone) {
            TokenKind& start = output[level.valueStart].kind;
            start = std::ranges::find(kRoles, start, &Role::afterOperand)->plain;
            level.inCondition = false;
        } else if (endsOperand(previous()) && !isInfix(token.kind) &&
                   !isOneOf(token.kind, Dot, Dereference, CloseParen, CloseBracket, OpenTypes, CloseTypes)) {
            level.inCondition = false;
        }
    }

    struct Level {
        size_t close = kNone;
        bool inCondition = false;   // after `if`, and before anything that clearly ends its condition
        size_t valueStart = kNone;  // in `output`
    };

    Tokens input;
    std::string_view text;
    std::vector<uint32_t> partner;   // for an opening bracket, the index of the one that closes it; else 0
    std::vector<bool> isComparison;  // for a `<` that is known to open no type arguments
    size_t at = 0;
    Tokens output;
    std::vector<Level> brackets{1};  // those that are open, after one entry for the level outside them all
    size_t declaredName = 0;         // the index after the latest type
    size_t afterBank = kNone;        // where the address starts in `extsub @bank 1 -30 = ...`
    bool inRange = false;            // this line has had `for`, `to` or `downto`
};

}  // namespace

Tokens assignRoles(Tokens scanned, std::string_view text) { return Roles(std::move(scanned), text).run(); }

}  // namespace poly8::syntax
