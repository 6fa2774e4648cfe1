// One hash table maps a scope and a name to a symbol. Names are looked up as in 64tass: the first part of a dotted name
// from the current scope outwards, and each further part among the members of the one before.
//
// A symbol is never removed. One that a pass does not define, because an `.if` went the other way, only loses its
// value, and is then invisible to look-ups.
//
// The program is assembled in passes until no value changes. An entry's `pass` is the latest that defined it, or 0 if
// none has. A `given` symbol came with the program from the compiler, and a `variable` is one of the assembler's own,
// as in `n := n + 1`. The number in a key tells nameless symbols apart, and is 0 for a named one.
#include "backends/assembler/symbol_table.hpp"

#include <fmt/core.h>

#include <bit>
#include <utility>

namespace poly8::assembler {
namespace {

// The names under which each sort of Nameless is kept. No real name is spelled so.
constexpr std::array<std::string_view, 3> kNamelessKeys = {"+", "-", "{"};

// Each macro call and each round of a `.bfor` makes new symbols. Past this many, assembling ends in an error.
constexpr size_t kMaxSymbols = 1000000;

// The scopes that one look-up of a member tries, along `a = b`, `b = c` and so on. It ends a cycle of such equates, and
// past it the member is not found.
constexpr int kMaxAliasChain = 8;

// Assembly inside a generic sub cannot know what each specialization will be called, so it uses the generic's name:
//
//     lda  p8s_next.p8v_held      in the specialization p8g_next__ubyte, is      lda  p8g_next__ubyte.p8v_held
//
// This tells whether `scope` is a specialization of the generic that assembly spells as `generic`.
bool specializes(const Symbol& scope, std::string_view generic) {
    constexpr std::string_view kSpecializationPrefix = "p8g_";
    constexpr std::string_view kSubPrefix = "p8s_";
    if (!scope.name.starts_with(kSpecializationPrefix)) return false;

    if (generic.starts_with(kSubPrefix)) generic.remove_prefix(kSubPrefix.size());
    const std::string stem = fmt::format("{}{}", kSpecializationPrefix, generic);
    return scope.name == stem || scope.name.starts_with(stem + "__");
}

// The same in the middle of a name, as in `p8b_main.p8s_next.p8v_held`: the member of `parent` that specializes the
// generic and encloses the scope `user`, where the name is written.
SymbolId enclosingSpecialization(const Program& program, SymbolId user, SymbolId parent, std::string_view generic) {
    for (SymbolId scope = user; scope != SymbolId::None; scope = program[scope].scope)
        if (program[scope].scope == parent && specializes(program[scope], generic)) return scope;
    return SymbolId::None;
}

}  // namespace

SymbolTable::SymbolTable(Program& assembling) : program(assembling), unknownSymbol(assembling.add({})) {
    entries.resize(program.symbols.size(), {.given = true});

    // The keys point into copies of the names, because the symbols move when their vector grows.
    for (size_t index = 0; index < program.symbols.size(); ++index) {
        const Symbol& symbol = program.symbols[index];
        if (!symbol.name.empty())
            members.try_emplace({symbol.scope, 0, names.emplace_back(symbol.name)}, static_cast<SymbolId>(index));
    }
}

// ---- Passes

void SymbolTable::beginPass() {
    ++pass;
    changed = false;
    firstChange = {};
    drift.clear();
}

bool SymbolTable::endPass() {
    for (Entry& entry : entries) {
        entry.lastLabel = SymbolId::None;
        entry.namelessSeen = {};

        // The pass before defined it and this one did not, so whatever used its old value has to be done again.
        const bool hasVanished = entry.pass != pass && entry.pass != 0;
        if (hasVanished) {
            entry = {.given = entry.given, .used = entry.used};
            changed = true;
        }
    }
    return changed;
}

// ---- Looking up

// The symbol, if it came with the program or has been defined in this pass or the one before.
SymbolId SymbolTable::existing(const Key& key) {
    const auto found = members.find(key);
    if (found == members.end()) return SymbolId::None;

    const Entry& entry = (*this)[found->second];
    return entry.given || entry.pass != 0 ? found->second : SymbolId::None;
}

SymbolId SymbolTable::member(SymbolId scope, std::string_view name) {
    for (int tried = 0; tried < kMaxAliasChain && isRealSymbol(scope); ++tried) {
        // `jsr tools.clear` is a use of the `.proc` called `tools`. If that was left out, the next pass will have it.
        Entry& entry = (*this)[scope];
        if (!entry.used) changed = true;
        entry.used = true;

        const SymbolId found = existing({scope, 0, name});
        if (found != SymbolId::None) return found;

        // After `t = tools`, `t.clear` is `tools.clear`. That does not hold for `t = tools + 1`.
        const std::optional<Expression>& definition = program[scope].definition;
        const bool isAlias = definition && *definition == address(definition->symbol);
        if (!isAlias) break;
        scope = definition->symbol;
    }
    return SymbolId::None;
}

// Finds a name without dots in the nearest scope that has it. A qualifier is one that further parts follow.
SymbolId SymbolTable::findOutwards(SymbolId scope, std::string_view name, bool isQualifier) {
    // `_loop`, or Motorola's `.loop`, is a member of the last ordinary label, if there has been one.
    const bool isLocal = name.starts_with('_') || name.starts_with('.');

    for (; scope != SymbolId::None; scope = program[scope].scope) {
        if (isLocal && (*this)[scope].lastLabel != SymbolId::None) {
            const SymbolId local = existing({(*this)[scope].lastLabel, 0, name});
            if (local != SymbolId::None) return local;
        }

        const SymbolId found = existing({scope, 0, name});
        if (found != SymbolId::None) return found;
        if (isQualifier && specializes(program[scope], name)) return scope;
    }
    return SymbolId::None;
}

SymbolId SymbolTable::find(SymbolId scope, std::string_view dottedName) {
    // A dot at the very start is part of a local label's name.
    size_t dot = dottedName.find('.', 1);
    SymbolId found = findOutwards(scope, dottedName.substr(0, dot), /*isQualifier=*/dot != std::string_view::npos);

    while (dot != std::string_view::npos && found != SymbolId::None) {
        dottedName.remove_prefix(dot + 1);
        dot = dottedName.find('.');
        const std::string_view part = dottedName.substr(0, dot);
        const bool isQualifier = dot != std::string_view::npos;

        const SymbolId parent = found;
        found = member(parent, part);
        if (found == SymbolId::None && isQualifier) found = enclosingSpecialization(program, scope, parent, part);
    }
    return found;
}

// `bne ++` goes to the second `+` label below it, and `bne -` to the nearest `-` label above.
SymbolId SymbolTable::findAnonymous(SymbolId scope, std::string_view signs) {
    const bool isForward = signs[0] == '+';
    const auto sort = static_cast<size_t>(isForward ? Nameless::ForwardLabel : Nameless::BackwardLabel);
    const auto distance = static_cast<uint32_t>(signs.size());

    for (; scope != SymbolId::None; scope = program[scope].scope) {
        // The labels so far are numbered 0 to seen - 1. Going back too far wraps to a number that no label has.
        const uint32_t seen = (*this)[scope].namelessSeen[sort];
        const uint32_t ordinal = isForward ? seen + distance - 1 : seen - distance;
        const SymbolId found = existing({scope, ordinal, kNamelessKeys[sort]});
        if (found != SymbolId::None) return found;
    }
    return SymbolId::None;
}

// The usual slips are to leave out the prefix that a Prog8 name has in assembly, and to name a split array, of which
// assembly sees only the halves.
std::string SymbolTable::closestName(SymbolId scope, std::string_view name) const {
    const std::string_view firstPart = name.substr(0, name.find('.'));
    for (; scope != SymbolId::None; scope = program[scope].scope) {
        for (const char* pattern : {"p8v_{}", "p8s_{}", "p8c_{}", "p8l_{}", "p8b_{}", "{}_lsb"}) {
            std::string candidate = fmt::format(fmt::runtime(pattern), firstPart);
            if (members.contains({scope, 0, candidate})) return candidate;
        }
    }
    return {};
}

// ---- Declaring and defining

SymbolId SymbolTable::add(const Key& key, Symbol symbol) {
    if (entries.size() >= kMaxSymbols)
        throw LimitReached{fmt::format("a program may have at most {} symbols", kMaxSymbols)};

    // Doubling from an arbitrary size could reserve nearly twice kMaxSymbols. A power of two lies just above it.
    program.symbols.reserve(std::bit_ceil(entries.size() + 1));

    const SymbolId id = program.add(std::move(symbol));
    entries.emplace_back();
    members.emplace(key, id);
    return id;
}

SymbolId SymbolTable::declare(SymbolId scope, std::string_view name, SymbolKind kind, Span span) {
    if (const auto found = members.find({scope, 0, name}); found != members.end()) return found->second;

    const std::string& kept = names.emplace_back(name);
    return add({scope, 0, kept}, {.name = kept, .shownName = kept, .scope = scope, .kind = kind, .span = span});
}

SymbolId SymbolTable::declareNameless(SymbolId scope, Nameless sort, Span span) {
    const auto which = static_cast<size_t>(sort);
    const Key key{scope, (*this)[scope].namelessSeen[which]++, kNamelessKeys[which]};
    if (const auto found = members.find(key); found != members.end()) return found->second;

    const SymbolKind kind = sort == Nameless::Scope ? SymbolKind::Scope : SymbolKind::Local;
    return add(key, {.scope = scope, .kind = kind, .span = span});
}

void SymbolTable::define(SymbolId id, Value value) {
    // A variable cannot be used before it is set, so its old value has not been seen in this pass and may differ.
    Entry& entry = (*this)[id];
    if (!entry.variable && (entry.pass == 0 || !identical(entry.value, value))) {
        changed = true;
        if (!firstChange.valid()) firstChange = program[id].span;
    }

    entry.value = std::move(value);
    entry.pass = pass;
    entry.segment = kNoSegment;
}

void SymbolTable::defineLabel(SymbolId id, int64_t address, size_t segment) {
    Entry& entry = (*this)[id];

    // A segment's drift is how far its latest label has moved since the pass before. valueOf adds it to those ahead.
    if (segment != kNoSegment && entry.value.known()) {
        if (drift.size() <= segment) drift.resize(segment + 1);
        drift[segment] = address - entry.value.integer;
    }

    define(id, integerValue(address));
    entry.segment = segment;
}

void SymbolTable::setSize(SymbolId id, uint32_t size) {
    if (program[id].size != size) changed = true;
    program[id].size = size;
}

// ---- Values

OperandValue SymbolTable::valueOf(SymbolId id) {
    const Entry& entry = (*this)[id];
    if (entry.given && program[id].definition) return valueOf(*program[id].definition, 0);

    // A label ahead has probably moved as far as the last one behind. Without this guess, code that grows or shrinks
    // early in a segment would give every forward branch after it a wrong distance, and so a wrong size.
    const bool isAhead = entry.pass != pass && entry.segment < drift.size();
    return {.value = entry.value.integer + (isAhead ? drift[entry.segment] : 0),
            .known = entry.value.kind == Value::Kind::Integer};
}

OperandValue SymbolTable::valueOf(const Expression& expression, int64_t here) {
    const auto term = [&](SymbolId id) -> OperandValue {
        if (id == SymbolId::None) return {0};
        if (id == SymbolId::Here) return {here};
        return valueOf(id);
    };

    const OperandValue plus = term(expression.symbol);
    const OperandValue minus = term(expression.minus);
    if (!plus.known || !minus.known) return {.known = false};
    return {expressionValue(expression, plus.value, minus.value)};
}

}  // namespace poly8::assembler
