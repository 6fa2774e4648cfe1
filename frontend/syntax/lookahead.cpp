// Pairs brackets, and recognizes types by this grammar:
//
//     type:       '^^'* (built-in type | dotted name arguments?) suffixes
//     arguments:  '<' argument (',' argument)* '>'
//     argument:   type | '-'? literal | '(' anything ')'
//
// The hard part is `<`, which is far more often a comparison. It opens type arguments only if a well-formed list of
// arguments and its `>` follow. Nothing here recurses, and a failed search is not repeated, so bad input costs neither
// stack nor quadratic time.
//
// A walk either only looks, or also "marks": it changes the kinds of the tokens to TypeName, OpenTypes and CloseTypes.
// `closers` gives each opening bracket's partner, and 0 for none. A failed walk gives kNoIndex.
#include "frontend/syntax/lookahead.hpp"

#include <utility>

namespace poly8::syntax {

using enum TokenKind;

Lookahead::Lookahead(Tokens scanned, std::string_view fileText)
    : tokens(std::move(scanned)), text(fileText), closers(tokens.size(), 0), isComparison(tokens.size()) {
    pairBrackets();
}

// Line ends within a pair are dropped. So a bracket is left unpaired if a brace or the wrong closer comes first:
// otherwise one forgotten `)` would join all later lines into one, and the error would be reported far from its cause.
void Lookahead::pairBrackets() {
    std::vector<uint32_t> open;
    for (size_t index = 0; index < tokens.size(); ++index) {
        const TokenKind current = kind(index);
        if (isOneOf(current, OpenParen, OpenBracket)) {
            open.push_back(index);
        } else if (isOneOf(current, OpenBrace, CloseBrace)) {
            open.clear();
        } else if (isOneOf(current, CloseParen, CloseBracket) && !open.empty()) {
            const TokenKind expected = kind(open.back()) == OpenParen ? CloseParen : CloseBracket;
            if (current == expected) closers[open.back()] = index;
            open.pop_back();
        }
    }
}

void Lookahead::pairTypeBrackets(size_t open, size_t close) {
    mark(open, OpenTypes);
    mark(close, CloseTypes);
    closers[open] = close;
}

size_t Lookahead::afterPath(size_t index) const {
    while (kind(index + 1) == Dot && kind(index + 2) == Name) index += 2;
    return index + 1;
}

size_t Lookahead::walkType(size_t index, TypeSuffixes suffixes, Walk walk) {
    index = walkTypeName(index, walk);
    if (index == kNoIndex) return kNoIndex;

    // A built-in type takes no arguments, so the `<` of `x as ubyte < y` compares. After any other name, a `<` that
    // opens no list simply ends the type.
    if (!isBuiltInType(kind(index - 1))) {
        const size_t end = walk == Walk::Mark ? markTypeArguments(index) : afterTypeArguments(index);
        if (end != kNoIndex) index = end;
    }
    return afterSuffixes(index, suffixes);
}

// Steps over a type as far as its arguments: `^^gfx.Pair` of `^^gfx.Pair<A, B>`.
size_t Lookahead::walkTypeName(size_t index, Walk walk) {
    while (kind(index) == Pointer) ++index;
    if (isBuiltInType(kind(index))) return index + 1;
    if (!isOneOf(kind(index), Name, TypeName)) return kNoIndex;

    if (walk == Walk::Mark) mark(index, TypeName);
    return afterPath(index);
}

size_t Lookahead::afterSuffixes(size_t index, TypeSuffixes suffixes) const {
    while (suffixes == TypeSuffixes::StarsAndBrackets && kind(index) == Star) ++index;
    while (suffixes != TypeSuffixes::None && kind(index) == OpenBracket) index = after(index);
    return index;
}

// Marks cannot be taken back, so the list is first walked without them to see that it is one.
size_t Lookahead::markTypeArguments(size_t index) {
    if (afterTypeArguments(index) == kNoIndex) return kNoIndex;
    return walkTypeArguments(index, Walk::Mark);
}

// `8`, `-1`, `true` or `(N - 1)`. A name is walked as a type, since only the checker can tell a constant from one.
size_t Lookahead::afterValueArgument(size_t index) const {
    if (kind(index) == OpenParen) return closerOf(index) != 0 ? after(index) : kNoIndex;
    if (kind(index) == Minus) ++index;
    return isOneOf(kind(index), Integer, Real, Character, True, False) ? index + 1 : kNoIndex;
}

// Nested lists are kept on a stack of our own, so that any depth gets to the parser, which names the limit.
size_t Lookahead::walkTypeArguments(size_t first, Walk walk) {
    if (kind(first) == OpenTypes) return after(first);  // marked earlier
    if (kind(first) != Less || isComparison[first]) return kNoIndex;

    // Each round starts at the sign before one argument.
    std::vector<size_t> open = {first};
    for (size_t index = first;;) {
        if (const size_t afterValue = afterValueArgument(index + 1); afterValue != kNoIndex) {
            index = afterValue;
        } else {
            index = walkTypeName(index + 1, walk);
            const bool opensInnerList = kind(index) == Less && !isBuiltInType(kind(index - 1));
            if (opensInnerList) {
                open.push_back(index);
                continue;
            }
            if (kind(index) == OpenTypes) index = after(index);
            index = afterSuffixes(index, TypeSuffixes::StarsAndBrackets);
        }

        // The argument may be the last of several lists, as in `Stack<Pair<A, B>>`. The scanner gives each `>` alone.
        while (kind(index) == Greater) {
            if (walk == Walk::Mark) pairTypeBrackets(open.back(), index);
            open.pop_back();
            if (open.empty()) return index + 1;
            index = afterSuffixes(index + 1, TypeSuffixes::StarsAndBrackets);
        }
        if (kind(index) != Comma) break;
    }

    // A search from any `<` that is still open would fail at the same token. Without this note, `a < b < c < ...` would
    // be searched again from each.
    for (const size_t each : open) isComparison[each] = true;
    return kNoIndex;
}

}  // namespace poly8::syntax
