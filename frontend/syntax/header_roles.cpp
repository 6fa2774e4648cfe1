// A sub's header is a parameter list and then any number of clauses, each of which may start a new line:
//
//     sub first(T[] values) -> T generic(T) requires(show(T)) reentrant
//     extsub $ffd2 = CHROUT(ubyte character @A) clobbers(X, Y)
//
// The clauses are taken in any order here, and a malformed header is marked as far as it goes. The parser refuses what
// is wrong.
//
// This runs before the parser, and keeps the grammar LL(1). To "mark" a type is to give its first name the kind
// TypeName, and to "promote" a word is to turn a name into a keyword. A failed step gives kNoIndex, which may be used
// as an index: it reads as the End token. An "extsub" is a routine at a fixed address, and an "overload" a signature
// alone.
#include "frontend/syntax/header_roles.hpp"

namespace poly8::syntax {
namespace {

using enum TokenKind;

size_t markTypeInHeader(Lookahead& tokens, size_t index) {
    return tokens.markType(index, TypeSuffixes::StarsAndBrackets);
}

// A clause's word is a keyword only before `(`.
bool promoteClause(Lookahead& tokens, size_t index, std::string_view word, TokenKind keyword) {
    return tokens.kind(index + 1) == OpenParen && tokens.promote(index, word, keyword);
}

// The index of the `(` before the parameters, or kNoIndex if the line has none.
size_t findParameters(const Lookahead& tokens, size_t keyword) {
    size_t index = keyword + 1;

    // An address may have parentheses of its own, so the search starts at the `=`: extsub (BASE + 3) = name(...)
    if (tokens.kind(keyword) == Extsub)
        while (tokens.kind(index) != Assign && !tokens.endsLine(index)) index = tokens.after(index);

    while (tokens.kind(index) != OpenParen && !tokens.endsLine(index)) ++index;
    return tokens.kind(index) == OpenParen ? index : kNoIndex;
}

// `ref` is a keyword only before a type. In `(ref mark)` it is a type itself, except in a sub type, whose parameters
// have no names.
void markParameterType(Lookahead& tokens, size_t index, bool isNamed) {
    if (const size_t word = tokens.refAt(index); word != kNoIndex) {
        size_t end = tokens.afterType(word + 1, TypeSuffixes::StarsAndBrackets);
        while (tokens.kind(end) == Tag) ++end;

        const bool mayBeName = isNamed && end != kNoIndex && tokens.kind(word + 1) == Name && tokens.kind(end) != Name;
        if (end != kNoIndex && (!mayBeName || word != index)) {
            tokens.promoteRef(word);
            index = word + 1;
        }
    }

    if (tokens.kind(index) == Sub)
        tokens.mark(index, SubType);
    else
        markTypeInHeader(tokens, index);
}

// A type follows the `(`, and each comma that is not in inner brackets. Marking a type pairs its `<` and `>`, so the
// comma in `(Pair<A, B> pair)` is stepped over. The brackets of a sub type, `sub(T, T) -> bool`, are entered instead.
void markParameters(Lookahead& tokens, size_t open) {
    size_t endOfSubType = 0;

    // A bracket that is never closed has the closer 0.
    for (size_t index = open; index < tokens.closerOf(open);) {
        const bool opensSubType = tokens.kind(index) == OpenParen && tokens.kind(index - 1) == SubType;
        if (opensSubType) endOfSubType = std::max(endOfSubType, tokens.closerOf(index));

        const bool opensList = index == open || opensSubType;
        if (opensList || tokens.kind(index) == Comma)
            markParameterType(tokens, tokens.skipNewline(index + 1), /*isNamed=*/index > endOfSubType);
        if (tokens.kind(index) == Arrow) markTypeInHeader(tokens, tokens.skipNewline(index + 1));
        index = opensList ? index + 1 : tokens.after(index);
    }
}

// `generic(T, ubyte N)`: an entry with a name after its type is a constant.
bool markGenericClause(Lookahead& tokens, size_t word) {
    if (!promoteClause(tokens, word, "generic", Generic)) return false;

    const size_t open = word + 1;
    for (size_t index = open; index < tokens.closerOf(open); index = index == open ? index + 1 : tokens.after(index)) {
        if (index != open && tokens.kind(index) != Comma) continue;
        const size_t entry = tokens.skipNewline(index + 1);
        if (tokens.kind(tokens.afterType(entry, TypeSuffixes::None)) == Name)
            tokens.markType(entry, TypeSuffixes::None);
    }
    return true;
}

// `(show(T), equal(K))` looks like two calls, but each argument is a type.
void markRequirements(Lookahead& tokens, size_t open) {
    for (size_t index = open + 1; index < tokens.closerOf(open); index = tokens.after(index))
        if (tokens.kind(index) == OpenParen) markTypeInHeader(tokens, index + 1);
}

// `-> ubyte @A, bool @Pc`. Returns the index after the last result, or kNoIndex if one is no type.
size_t markResults(Lookahead& tokens, size_t arrow) {
    size_t index = arrow;
    do {
        index = markTypeInHeader(tokens, tokens.skipNewline(index + 1));
        while (tokens.kind(index) == Tag) ++index;
    } while (tokens.kind(index) == Comma);
    return index;
}

// Returns the index after the clause that starts at `index`, or kNoIndex if none does.
size_t markClause(Lookahead& tokens, size_t index) {
    if (promoteClause(tokens, index, "clobbers", Clobbers) || markGenericClause(tokens, index))
        return tokens.after(index + 1);

    if (promoteClause(tokens, index, "requires", Requires)) {
        markRequirements(tokens, index + 1);
        return tokens.after(index + 1);
    }

    // An extsub or an overload has no body, so the next line may be a statement that starts with the name `reentrant`:
    // an assignment, a label or a call.
    const TokenKind next = tokens.kind(index + 1);
    const bool isUsedAsName = isAssignment(next) || isOneOf(next, Colon, OpenParen);
    if (!isUsedAsName && tokens.promote(index, "reentrant", Reentrant)) return index + 1;

    return tokens.kind(index) == Arrow ? markResults(tokens, index) : kNoIndex;
}

}  // namespace

void markSubHeader(Lookahead& tokens, size_t keyword) {
    const size_t open = findParameters(tokens, keyword);
    if (open == kNoIndex) return;
    markParameters(tokens, open);

    size_t clause = tokens.after(open);
    while (clause != kNoIndex) clause = markClause(tokens, tokens.skipNewline(clause));
}

void markStructHeader(Lookahead& tokens, size_t keyword) {
    const size_t afterName = keyword + 2;
    markGenericClause(tokens, afterName);
}

}  // namespace poly8::syntax
