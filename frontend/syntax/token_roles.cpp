// Does the looking ahead that keeps the grammar LL(1). Prog8 needs much of it: a statement ends at a line end but may
// also run over several lines, the body of an `if` may follow its condition with nothing between them, and words such
// as `step` are keywords in one place and names in all others.
//
// One pass copies the scanner's tokens to the output, and gives each the kind that says its role:
//
//     a - f(x)             Name Subtract Name OpenCall Name )     signs after an operand have kinds of their own,
//     -(x)                 Minus OpenParen Name )                 unlike those that start one
//     Point p              TypeName Name                          names that start a type are told from others
//     0 to 8 step 2        Integer to Integer Step Integer        contextual keywords are "promoted" from names
//     total +  \n  1       Name Add Integer                       a line end that only continues a line is dropped
//     return  \n           return Nothing Newline                 an absent value is made visible
//
// A decision may read the output so far, whose kinds are final, and the input ahead, whose kinds are still the
// scanner's unless an earlier decision has marked them (lookahead.hpp). Nothing is reported here: whatever cannot be
// placed is passed on for the parser to refuse.
#include "frontend/syntax/token_roles.hpp"

#include <algorithm>
#include <utility>

#include "frontend/syntax/header_roles.hpp"
#include "frontend/syntax/lookahead.hpp"

namespace poly8::syntax {
namespace {

using enum TokenKind;

// Only Nothing tokens make the output longer than the input. Room for one in this many tokens spares a reallocation.
constexpr size_t kTokensPerNothing = 16;

// Asked of the output. A type counts, since it ends `x as ubyte`.
bool endsOperand(TokenKind kind) {
    return isOneOf(kind, Name, TypeName, Integer, Real, Text, Character, True, False, CloseParen, CloseBracket,
                   CloseTypes, Dereference) ||
           isBuiltInType(kind);
}

// Asked of the input. An Invalid token is taken for the value that was probably meant, so that the scanner's error is
// the only one.
bool startsOperand(TokenKind kind) {
    return isOneOf(kind, Name, Integer, Real, Text, Character, True, False, OpenParen, OpenBracket, At, Pointer, Plus,
                   Minus, Tilde, Not, Ampersand, TypedAddress, LsbAddress, MsbAddress, If, Invalid) ||
           isFlagTest(kind);
}

// In the input, `+`, `-` and `&` are not yet among these, because they may be prefixes.
bool isInfix(TokenKind kind) {
    return isOneOf(kind, Star, Slash, Percent, Add, Subtract, ShiftLeft, ShiftRight, BitAnd, Caret, Bar, Less, Greater,
                   LessEqual, GreaterEqual, Equal, NotEqual, To, Downto, Step, In, NotIn, And, Or, Xor, As);
}

bool isLiteral(TokenKind kind) { return isOneOf(kind, Integer, Real, Character, Text, True, False); }

// A sign that either starts an operand or continues the one before it.
struct TwoRoleSign {
    TokenKind starting;    // -a      &a      (a)     [1, 2]     the scanner's kind
    TokenKind continuing;  // a - b   a & b   f(a)    a[1]
};

constexpr TwoRoleSign kTwoRoleSigns[] = {
    {Plus, Add}, {Minus, Subtract}, {Ampersand, BitAnd}, {OpenParen, OpenCall}, {OpenBracket, OpenIndex}};

TokenKind asContinuing(TokenKind sign) {
    return std::ranges::find(kTwoRoleSigns, sign, &TwoRoleSign::starting)->continuing;
}

TokenKind asStarting(TokenKind sign) {
    return std::ranges::find(kTwoRoleSigns, sign, &TwoRoleSign::continuing)->starting;
}

class RoleAssigner {
public:
    RoleAssigner(Tokens scanned, std::string_view text) : input(std::move(scanned), text) {}

    Tokens run() {
        output.reserve(input.size() + input.size() / kTokensPerNothing);
        for (; kind(at) != End; ++at) {
            if (kind(at) == Const) promoteReference();
            if (kind(at) == Name) classifyName();
            copyToken();
        }
        output.push_back(input[input.size() - 1]);
        return std::move(output);
    }

private:
    // A pair of brackets that the pass is inside, or the text outside them all.
    struct Level {
        size_t close = kNoIndex;       // in the input
        bool inCondition = false;      // after `if`, and before anything that clearly ends its condition
        size_t valueStart = kNoIndex;  // in the output: the condition's latest sign that might start a value instead
    };

    TokenKind kind(size_t index) const { return input.kind(index); }
    TokenKind previous() const { return output.empty() ? Newline : output.back().kind; }
    bool inBrackets() const { return levels.size() > 1; }

    // ---- The pass

    // Copies the token at `at` in its role, or drops it. A token that takes in the ones after it moves `at` on.
    void copyToken() {
        Token token = input[at];
        switch (token.kind) {
            case Newline:
                if (continuesLine()) return;
                stepMayFollow = false;
                armFollows = false;
                break;
            case Comma:
                if (isTrailingComma()) return;
                break;

            // The kind already says that a colon follows, so the colon is dropped.
            case Label:
            case Encoding: ++at; break;

            case Plus:
            case Minus:
            case Ampersand:
            case OpenParen:
            case OpenBracket: token.kind = classifySign(token.kind); break;
            case Pointer: token.kind = classifyPointer(); break;

            // Two tokens that the grammar needs as one, to decide by a single token of lookahead.
            case Greater: joinGreater(token); break;
            case Not:
                if (kind(at + 1) == In) absorbNext(token, NotIn);
                break;
            case Else:
                if (kind(at + 1) == Arrow) absorbNext(token, ElseChoice);
                break;
            case ConstRef: absorbNext(token, ConstRef); break;

            case Conditional: armFollows = true; break;
            case OpenBrace: braceIsArm.push_back(std::exchange(armFollows, false)); break;
            case CloseBrace: closeBrace(); break;

            default: markWhatFollows(token.kind);
        }

        const bool needsNothing = lacksOptionalValue(token);
        emit(token);
        if (needsNothing) emit({Nothing, token.end, token.end});
    }

    void emit(const Token& token) {
        // A bracket itself belongs to the level outside it.
        if (at == levels.back().close) levels.pop_back();
        trackCondition(token);
        output.push_back(token);

        // 0 means that no pair opens.
        const size_t close = input.closerOf(at);
        if (close != 0) levels.push_back({.close = close});
    }

    // The `else` after an arm of `%if` has a kind of its own, so that it never dangles.
    void closeBrace() {
        if (braceIsArm.empty()) return;
        const size_t next = input.skipNewline(at + 1);
        if (braceIsArm.back() && kind(next) == Else && kind(next + 1) != Arrow) input.mark(next, ElseArm);
        braceIsArm.pop_back();
    }

    // Some keywords tell where a type stands, or that `step` may come.
    void markWhatFollows(TokenKind keyword) {
        switch (keyword) {
            case As: markCast(input.skipNewline(at + 1)); break;           // x as hour
            case Type: input.markType(at + 3, TypeSuffixes::None); break;  // type hour = BASE
            case Const: markIfDeclaration(at + 1); break;                  // const hour NOON
            case For:                                                      // for hour h in ...
                markLoopVariable(at + 1);
                stepMayFollow = true;
                break;
            case To:
            case Downto: stepMayFollow = true; break;

            case Struct: markStructHeader(input, at); break;
            case Sub:
            case Asmsub:
            case Extsub:
            case Overload:
            case Case:
                // `extsub @bank 1 -30`: the bank, a number or a name, is followed at once by the address.
                if (kind(at + 1) == Tag) addressAfterBank = input.afterPath(at + 2);
                markSubHeader(input, at);
                break;

            // A built-in type is followed by the name that it declares, unless it ends a cast. After `^^`,
            // classifyPointer has decided that already.
            default:
                if (isBuiltInType(keyword) && previous() != As && previous() != Pointer)
                    declaredName = std::max(declaredName, input.afterType(at, TypeSuffixes::Brackets));
        }
    }

    // ---- Declarations

    // A type and then a name or a tag: `Point p`, `ubyte[4] @zp values`.
    bool startsDeclaration(size_t index) {
        return isOneOf(kind(input.afterType(index, TypeSuffixes::Brackets)), Name, Tag);
    }

    void markIfDeclaration(size_t index) {
        if (startsDeclaration(index)) declaredName = input.markType(index, TypeSuffixes::Brackets);
    }

    // `ref Actor boss = ...`, or the same after `const`. In `ref mark = ...`, `ref` is a type, as it is where another
    // statement follows on the line: `ref mark  count++`. own_words.hpp settles the one form that may be either.
    bool promoteReference() {
        const size_t word = input.refAt(at);
        if (word == kNoIndex || inBrackets()) return false;

        const size_t name = input.afterType(word + 1, TypeSuffixes::Brackets);
        if (!isOneOf(kind(name), Name, Tag)) return false;
        const bool typeMayBeName = kind(word + 1) == Name && name == word + 2;
        if (typeMayBeName && kind(name + 1) != Assign && !input.endsLine(name + 1)) return false;

        input.promoteRef(word);
        markIfDeclaration(word + 1);
        return true;
    }

    // `for hour h in`, `for ref actor in` and `for const ref Actor actor in`, but `for ref in` counts with `ref`.
    void markLoopVariable(size_t index) {
        const size_t word = input.refAt(index);
        if (word != kNoIndex && input.afterType(word + 1, TypeSuffixes::None) != kNoIndex) {
            input.promoteRef(word);
            index = word + 1;
        }
        markIfDeclaration(index);
    }

    // Whether the `&` at `index` declares a memory-mapped variable: `&ubyte border = $d020`.
    bool startsMappedVariable(size_t index) {
        if (kind(index + 1) == Pointer || isBuiltInType(kind(index + 1))) return true;

        // With a type's name it has the form of `if flags & mask  count++`, so it is a declaration only where no
        // expression can be going on. A label's colon is still in the input, so a label is seen in the output.
        const bool followsLabel = index == at && previous() == Label;
        const bool startsStatement = followsLabel || isOneOf(kind(index - 1), Newline, OpenBrace, CloseBrace, Private,
                                                             Public, Assembly, Increment, Decrement, Break, Continue);
        return startsStatement && startsDeclaration(index + 1);
    }

    // ---- Names

    // Marks the name at `at` as a keyword, a label, an encoding or the start of a type, or leaves it a Name.
    void classifyName() {
        // A member is always a plain name, but may be a generic: `algo.sum<ubyte>(values)`.
        if (previous() == Dot) {
            markTypeArgumentsInExpression(at + 1);
            return;
        }
        if (promoteStep()) return;

        // `again:` is a label and `sc:"text"` an encoding, but `Point : [1, 2]` is a struct literal.
        if (kind(at + 1) == Colon && !isColonOfStructLiteral(at + 1)) {
            input.mark(at, isOneOf(kind(at + 2), Text, Character) ? Encoding : Label);
            return;
        }

        // After these words comes a body without braces, or a value. Only `on` has a form that no value can have.
        const bool startsStatement = atStatementStart();
        const bool mayStartBody = isOneOf(previous(), Else, Arrow, ElseChoice, Do, Defer);
        if ((startsStatement || mayStartBody) && promoteOn()) return;
        if (startsStatement) {
            if (promoteModifier() || promoteDeclarationWord() || promoteReference()) return;
            markIfDeclaration(at);
            if (kind(at) == TypeName) return;
        }

        // The name is in an expression, where only a struct literal starts with a type.
        if (isColonOfStructLiteral(input.afterType(at, TypeSuffixes::None)))
            input.markType(at, TypeSuffixes::None);
        else
            markTypeArgumentsInExpression(at + 1);
    }

    bool isColonOfStructLiteral(size_t index) const {
        return kind(index) == Colon && kind(input.skipNewline(index + 1)) == OpenBracket;
    }

    // Asked at a name.
    bool atStatementStart() const {
        // The `p` of `Point p` follows an operand, but is part of the declaration.
        if (inBrackets() || at <= declaredName) return false;

        // Two operands never meet in an expression, so the second starts a statement: `if done  count = 0`.
        if (endsOperand(previous())) return true;

        const bool followsSeparator = isOneOf(previous(), Newline, OpenBrace, CloseBrace, Label);
        const bool followsModifier = isOneOf(previous(), Private, Public, Inline);
        const bool followsStatement =
            isOneOf(previous(), Assembly, SkippedBody, Nothing, Increment, Decrement, Break, Continue);
        return followsSeparator || followsModifier || followsStatement;
    }

    // `0 to 8 step 2`. The word must stand between two operands, which tells it from the variable in the loop
    // `for i in 0 to 8  step += i`.
    bool promoteStep() {
        const bool followsBound = stepMayFollow && endsOperand(previous()) && at > declaredName;
        return followsBound && startsOperand(kind(at + 1)) && input.promote(at, "step", Step);
    }

    // `on INDEX goto (a, b)` and `on INDEX call (a, b)`. Only the second word shows that `on` is no variable.
    bool promoteOn() {
        if (!input.isWord(at, "on") || !startsOperand(kind(at + 1))) return false;

        for (size_t index = input.after(at + 1); !input.endsLine(index); index = input.after(index)) {
            // `on[1] = call(x)` assigns. Stopping at another `on` keeps a line of them from being searched from each.
            if (isAssignment(kind(index)) || input.isWord(index, "on")) return false;

            const bool listFollows = kind(input.skipNewline(index + 1)) == OpenParen;
            const bool isMember = kind(index - 1) == Dot;
            if (!listFollows || isMember) continue;
            if (kind(index) == Goto || input.promote(index, "call", Call)) return input.promote(at, "on", On);
        }
        return false;
    }

    // `public`, `private` and `inline`, at the start of a statement.
    bool promoteModifier() {
        const TokenKind next = kind(at + 1);

        // `public ubyte x`, `public ^^Node head`, `public fixed.q8 speed`, `public sub f()`. If `=` follows the next
        // name, that name is taken for a variable, as in `public x = 1`, and `public` for the name of its type.
        size_t afterName = at + 2;
        while (kind(afterName) == Dot && kind(afterName + 1) != End) afterName += 2;
        const bool declarationFollows = isOneOf(next, Name, Pointer, Ampersand) || isReservedWord(next);
        const bool variableFollows = isAssignment(kind(afterName));
        const bool mayBeVisibility = declarationFollows && !variableFollows;
        if (mayBeVisibility && (input.promote(at, "public", Public) || input.promote(at, "private", Private)))
            return true;

        const bool subFollows = isOneOf(next, Sub, Asmsub) || input.isWord(at + 1, "case");
        return subFollows && input.promote(at, "inline", Inline);
    }

    // `var x`, `enum Colour`, `overload show`, `case show` and `type hour`, at the start of a statement. A variable
    // or a sub of one of these names would be followed by a sign, never by another name.
    bool promoteDeclarationWord() {
        const TokenKind next = kind(at + 1);
        if (isOneOf(next, Name, Tag) && input.promote(at, "var", Var)) return true;
        if (next == Name)
            return input.promote(at, "enum", Enum) || input.promote(at, "overload", Overload) ||
                   input.promote(at, "case", Case) || input.promote(at, "type", Type);

        // `case +(hour a, hour b)`. Any operator is taken, for a later stage to refuse. `>=` and `>>` are still two
        // tokens.
        const bool operatorFollows = isInfix(next) || isOneOf(next, Plus, Minus, Ampersand, Tilde, Not);
        const size_t afterOperator = next == Greater && isOneOf(kind(at + 2), Assign, Greater) ? at + 3 : at + 2;
        return operatorFollows && kind(afterOperator) == OpenParen && input.promote(at, "case", Case);
    }

    // `a < b, c > d` has the form of type arguments too, so they count only before a call, or where no operand follows:
    //
    //     zero<word>()        sizeof(Pair<A, B>)        offsetof(Pair<A, B>.first)        %if T == Pair<A, B> {
    //
    // That leaves `f(a < b, c > (d))`, which the checker turns back into comparisons if `a` is no generic.
    void markTypeArgumentsInExpression(size_t open) {
        if (kind(open) != Less) return;
        const size_t end = input.afterTypeArguments(open);
        if (end == kNoIndex) return;

        const bool endsType = isOneOf(kind(end), CloseParen, Dot, Comma, Equal, NotEqual, And, Or, Xor) ||
                              kind(input.skipNewline(end)) == OpenBrace;
        if (endsType || (kind(end) == OpenParen && !isBeyondRepair(open, end))) input.markTypeArguments(open);
    }

    // The checker cannot turn these back, so here the spacing decides:
    //
    //     f(a < 1, b < 2, c >> (d))        f(a < 1, b > (c).size)
    bool isBeyondRepair(size_t open, size_t end) const {
        const bool hasSuffix = isOneOf(kind(input.after(end)), Dot, OpenBracket, Pointer);
        return (kind(end - 2) == Greater || hasSuffix) && isSpacedAsComparison(open);
    }

    bool isSpacedAsComparison(size_t less) const { return !input.touchesNext(less - 1) && !input.touchesNext(less); }

    // The `<` after a cast may compare: `n as T < 8 >> shift`, `f(n as T < 8, m > 0)`. Only a pointer's type takes
    // arguments before an operand, as in `p as ^^Pair<A, B> + 1`.
    void markCast(size_t type) {
        size_t name = type;
        while (kind(name) == Pointer) ++name;
        const size_t open = input.afterPath(name);
        const size_t end = input.afterTypeArguments(open);

        if (end != kNoIndex && (name == type || isSpacedAsComparison(open))) {
            const bool isPartOfSign = isOneOf(kind(end), Greater, Assign) && input.touchesNext(end - 1);
            if (isPartOfSign || startsOperand(kind(end))) input.markComparison(open);
        }
        input.markType(type, TypeSuffixes::None);
    }

    // ---- Signs

    // Gives the role of one of kTwoRoleSigns.
    TokenKind classifySign(TokenKind sign) {
        if (sign == Ampersand && startsMappedVariable(at)) {
            markIfDeclaration(at + 1);
            return sign;
        }
        return continuesOperand(sign) ? asContinuing(sign) : sign;
    }

    bool continuesOperand(TokenKind sign) const {
        const TokenKind before = previous();
        switch (sign) {
            // Only a name is called, so in `if (a) (b)^^ = 0` the second parenthesis starts the body. The list of
            // `%jmptable (a, b)` is written like a call's arguments.
            case OpenParen: return isOneOf(before, Name, CloseTypes) || (before == Directive && !startsAssertion());

            // A literal is never indexed, so a list starts in `if n > 0  [1] else [2]`.
            case OpenBracket: return endsOperand(before) && !isLiteral(before);

            // `extsub @bank 1 -30 = ...` gives a bank and a negative address, not a difference.
            case Minus: return endsOperand(before) && at != addressAfterBank;
            default: return endsOperand(before);
        }
    }

    // `%assert (a + b) < 9, "text"`, where the parenthesis is part of the first argument.
    bool startsAssertion() const {
        return input.spelling(output.back()) == "%assert" && !input.endsLine(input.after(at));
    }

    // `^^` dereferences the operand before it, `p^^`, or starts a pointer type, `^^Node`.
    TokenKind classifyPointer() {
        // The first sign of `^^^^Node` has dealt with the whole type.
        if (previous() == Pointer) return Pointer;

        // Between an operand and a name, the spacing decides: `if p^^ count++`, but `if ready ^^Node next = head`.
        if (endsOperand(previous())) {
            const bool dereferences = input.touchesNext(at - 1) || input.afterType(at, TypeSuffixes::None) == kNoIndex;
            if (dereferences) return Dereference;
        }

        // No name is declared by a cast: in `if x as ^^Node count++`, `count` starts a statement.
        const size_t end = input.markType(at, TypeSuffixes::Brackets);
        if (end != kNoIndex && previous() != As) declaredName = std::max(declaredName, end);
        return Pointer;
    }

    // The scanner gives each `>` alone, in case it closes type arguments. This one does not, so `>>`, `>=` and `>>=`
    // are put together again.
    void joinGreater(Token& token) {
        if (kind(at + 1) == Greater && input.touchesNext(at)) absorbNext(token, ShiftRight);
        if (kind(at + 1) == Assign && input.touchesNext(at))
            absorbNext(token, token.kind == Greater ? GreaterEqual : ShiftRightAssign);
    }

    void absorbNext(Token& token, TokenKind combined) {
        ++at;
        token.kind = combined;
        token.end = input[at].end;
    }

    // `[1, 2,]` is allowed. Only a comma after an item is dropped, so that `[,]` stays an error.
    bool isTrailingComma() const {
        const bool endsList = isOneOf(kind(input.skipNewline(at + 1)), CloseBracket, CloseParen, CloseBrace);
        return endsList && endsOperand(previous());
    }

    // An `if` expression needs no `then`, so a sign in it may have been given the wrong role:
    //
    //     x = if a < 0  -a else a
    //
    // The `-` was taken for a subtraction, and only the `else`, which has no value before it, shows that it started
    // one. So the latest such sign of a condition is remembered, and its role is corrected if `else` comes before
    // anything else has ended the condition. This is the only change that is ever made to the output.
    void trackCondition(const Token& token) {
        Level& level = levels.back();
        if (token.kind == If) {
            level.inCondition = true;
            level.valueStart = kNoIndex;
            return;
        }
        if (!level.inCondition) return;

        if (isOneOf(token.kind, Add, Subtract, BitAnd)) {
            level.valueStart = output.size();
        } else if (isOneOf(token.kind, OpenCall, OpenIndex)) {
            // A bracket that touches its name stays a call or an index: `if ready (a + b) else f(a)`.
            if (output.back().end != token.begin) level.valueStart = output.size();
        } else if (token.kind == Else && level.valueStart != kNoIndex) {
            Token& start = output[level.valueStart];
            start.kind = asStarting(start.kind);
            level.inCondition = false;
        } else if (endsOperand(previous())) {
            // Whatever cannot go on from an operand is `then`, the value or the body.
            const bool goesOn = isInfix(token.kind) ||
                                isOneOf(token.kind, Dot, Dereference, CloseParen, CloseBracket, OpenTypes, CloseTypes);
            if (!goesOn) level.inCondition = false;
        }
    }

    // ---- Line ends

    // Whether the line end at `at` can be dropped, because it ends no statement or a brace does so anyway.
    bool continuesLine() {
        const TokenKind before = previous();
        const TokenKind next = kind(at + 1);

        // The line is unfinished, or there is nothing before the line end for it to end.
        if (inBrackets() || isInfix(before)) return true;
        if (isOneOf(before, Newline, OpenBrace, Comma, Else, ElseArm, Then, Arrow, Call)) return true;

        // The next line starts with a brace, or with something that only a statement's middle can hold. `else ->` does
        // start something: a choice of `when`.
        if (isOneOf(next, OpenBrace, CloseBrace, Comma, ElseArm, Until, Then, Arrow, Clobbers, Generic, Requires,
                    Reentrant))
            return true;
        if (next == Else) return kind(at + 2) != Arrow;

        // A list may start on the line after `values =`, `Point :`, `on i goto` or `%jmptable`.
        if (!endsOperand(before))
            return (next == OpenBracket && isOneOf(before, Assign, Colon)) ||
                   (next == OpenParen && isOneOf(before, Goto, Directive));

        // An operator at the start of a line continues the expression above, except in `-1 -> ...` and `&ubyte border`.
        if (isOneOf(next, Plus, Minus)) return !startsChoice(at + 1);
        if (next == Ampersand) return !startsMappedVariable(at + 1);
        return isInfix(next) || (next == Not && kind(at + 2) == In);
    }

    // Whether the line from `index` on is a choice of a `when`: `-1, -2 -> ...`.
    bool startsChoice(size_t index) const {
        while (!input.endsLine(index) && kind(index) != Arrow) index = input.after(index);
        return kind(index) == Arrow;
    }

    // ---- Optional values

    // A statement may follow these three on the same line, and the grammar could not tell it from their value. So
    // where the value is absent, it gets a Nothing token instead.
    bool lacksOptionalValue(const Token& token) const {
        switch (token.kind) {
            case Return: return !startsOperand(kind(at + 1));
            case Repeat: return !countFollows();
            case Directive: return !argumentsFollow(input.spelling(token));
            default: return false;
        }
    }

    // `repeat n  x++` has a count. `repeat x++`, `repeat if done break` and `{ repeat poll() }` have only a body.
    bool countFollows() const {
        const TokenKind next = kind(at + 1);
        if (!startsOperand(next) || next == If || isFlagTest(next)) return false;

        // Steps over what could be the target of an assignment or a call, such as `a.b[i]^^.c`.
        size_t end = next == Name ? input.afterPath(at + 1) : at + 2;
        while (isOneOf(kind(end), OpenParen, OpenBracket, Pointer, Dot))
            end = kind(end) == Dot ? end + 2 : input.after(end);

        const bool isAssigned = isAssignment(kind(end));
        const bool leavesNoBody = kind(input.skipNewline(end)) == CloseBrace;
        return !isAssigned && !leavesNoBody;
    }

    // `%breakpoint` takes no arguments, whatever follows it. Those of `%jmptable` may start on the next line.
    bool argumentsFollow(std::string_view directive) const {
        if (directive.starts_with("%breakpoint")) return false;
        const size_t first = directive == "%jmptable" ? input.skipNewline(at + 1) : at + 1;
        return startsOperand(kind(first)) || (directive == "%assert" && isBuiltInType(kind(first)));
    }

    Lookahead input;
    size_t at = 0;  // the token of `input` that is being placed
    Tokens output;
    std::vector<Level> levels{1};  // the innermost last
    std::vector<bool> braceIsArm;  // for each open brace: whether it follows the condition of a `%if`
    bool armFollows = false;       // this line has had `%if`, and no brace since

    size_t declaredName = 0;             // in the input: what follows the type of the latest declaration
    size_t addressAfterBank = kNoIndex;  // in the input: where the address starts in `extsub @bank 1 ADDRESS = ...`
    bool stepMayFollow = false;          // this line has had `for`, `to` or `downto`
};

}  // namespace

Tokens assignRoles(Tokens scanned, std::string_view text) { return RoleAssigner(std::move(scanned), text).run(); }

}  // namespace poly8::syntax
