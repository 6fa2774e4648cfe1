// Names are looked up from the inside out, as 64tass does.
#include "backends/assembler/symbol_table.hpp"

#include <bit>
#include <utility>

#include <fmt/core.h>

namespace poly8::assembler {
namespace {

constexpr std::array<std::string_view, 3> kNamelessKeys = {"+", "-", "{"};
constexpr size_t kMaxSymbols = 1000000;

// Inside `p8g_next__ubyte`, a name that leads through the generic `p8s_next` leads through that specialization.
bool specializes(const Symbol& scope, std::string_view generic) {
    if (!scope.name.starts_with("p8g_")) return false;
    if (generic.starts_with("p8s_")) generic.remove_prefix(4);
    const std::string stem = fmt::format("p8g_{}", generic);
    return scope.name == stem || scope.name.starts_with(stem + "__");
}

SymbolId enclosingSpecialization(const Program& program, SymbolId user, SymbolId parent, std::string_view generic) {
    for (SymbolId scope = user; scope != SymbolId::None; scope = program[scope].scope)
        if (program[scope].scope == parent && specializes(program[scope], generic)) return scope;
    return SymbolId::None;
}

}  // namespace

SymbolTable::SymbolTable(Program& assembling) : program(assembling), unknownSymbol(assembling.add({})) {
    entries.resize(program.symbols.size(), {.given = true});
    for (size_t index = 0; index < program.symbols.size(); ++index) {
        const Symbol& symbol = program.symbols[index];
        if (!symbol.name.empty())
            members.try_emplace({symbol.scope, 0, names.emplace_back(symbol.name)}, static_cast<SymbolId>(index));
    }
}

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
        if (entry.pass == pass || entry.pass == 0) continue;
        entry = {.given = entry.given, .used = entry.used};
        changed = true;
    }
    return changed;
}

SymbolId SymbolTable::existing(const Key& key) {
    const auto found = members.find(key);
    if (found == members.end()) return SymbolId::None;
    const Entry& entry = (*this)[found->second];
    return entry.given || entry.pass != 0 ? found->second : SymbolId::None;
}

SymbolId SymbolTable::member(SymbolId scope, std::string_view name) {
    constexpr int kMaxAliases = 8;
    for (int hop = 0; hop < kMaxAliases && scope < SymbolId::Here; ++hop) {
        Entry& entry = (*this)[scope];
        if (!entry.used) entry.used = changed = true;
        const SymbolId found = existing({scope, 0, name});
        const std::optional<Expression>& alias = program[scope].definition;
        if (found != SymbolId::None || !alias || *alias != address(alias->symbol)) return found;
        scope = alias->symbol;
    }
    return SymbolId::None;
}

SymbolId SymbolTable::find(SymbolId scope, std::string_view dottedName) {
    const SymbolId user = scope;
    size_t dot = dottedName.find('.', 1);
    const std::string_view head = dottedName.substr(0, dot);
    const bool isLocal = head.starts_with('_') || head.starts_with('.');
    SymbolId found = SymbolId::None;
    for (; found == SymbolId::None && scope != SymbolId::None; scope = program[scope].scope) {
        if (isLocal && (*this)[scope].lastLabel != SymbolId::None)
            found = existing({(*this)[scope].lastLabel, 0, head});
        if (found == SymbolId::None) found = existing({scope, 0, head});
        if (found == SymbolId::None && dot != std::string_view::npos && specializes(program[scope], head))
            found = scope;
    }
    while (dot != std::string_view::npos && found != SymbolId::None) {
        dottedName.remove_prefix(dot + 1);
        dot = dottedName.find('.');
        const SymbolId parent = found;
        found = member(parent, dottedName.substr(0, dot));
        if (found == SymbolId::None && dot != std::string_view::npos)
            found = enclosingSpecialization(program, user, parent, dottedName.substr(0, dot));
    }
    return found;
}

SymbolId SymbolTable::findAnonymous(SymbolId scope, std::string_view signs) {
    const bool forward = signs[0] == '+';
    const auto count = static_cast<uint32_t>(signs.size());
    for (; scope != SymbolId::None; scope = program[scope].scope) {
        const uint32_t seen = (*this)[scope].namelessSeen[forward ? 0 : 1];
        const SymbolId found = existing({scope, forward ? seen + count - 1 : seen - count, signs.substr(0, 1)});
        if (found != SymbolId::None) return found;
    }
    return SymbolId::None;
}

// The usual slip is to leave out the prefix that a Prog8 name has in assembly.
std::string SymbolTable::closestName(SymbolId scope, std::string_view name) const {
    for (; scope != SymbolId::None; scope = program[scope].scope) {
        for (const char* pattern : {"p8v_{}", "p8s_{}", "p8c_{}", "p8l_{}", "p8b_{}", "{}_lsb"}) {
            std::string candidate = fmt::format(fmt::runtime(pattern), name.substr(0, name.find('.')));
            if (members.contains({scope, 0, candidate})) return candidate;
        }
    }
    return {};
}

SymbolId SymbolTable::add(const Key& key, Symbol symbol) {
    if (entries.size() >= kMaxSymbols)
        throw LimitReached{fmt::format("a program may have at most {} symbols", kMaxSymbols)};

    // Growing in powers of two wastes almost nothing at the limit, whatever size the vector began with.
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
    return add(key,
               {.scope = scope, .kind = sort == Nameless::Scope ? SymbolKind::Scope : SymbolKind::Local, .span = span});
}

void SymbolTable::define(SymbolId id, Value value) {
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
    if (segment != kNoSegment && entry.value.known()) {
        if (drift.size() <= segment) drift.resize(segment + 1);
        drift[segment] = address - entry.value.integer;
    }
    define(id, integerValue(address));
    entry.segment = segment;
}

void SymbolTable::setSize(SymbolId id, uint32_t size) {
    if (std::exchange(program[id].size, size) != size) changed = true;
}

OperandValue SymbolTable::valueOf(SymbolId id) {
    const Entry& entry = (*this)[id];
    if (entry.given && program[id].definition) return valueOf(*program[id].definition, 0);
    // A label ahead has probably moved as far as the last one behind. Without this guess, code that grows early in
    // a segment would make every forward branch after it look too far.
    const bool drifts = entry.pass != pass && entry.segment < drift.size();
    return {entry.value.integer + (drifts ? drift[entry.segment] : 0), entry.value.kind == Value::Kind::Integer};
}

OperandValue SymbolTable::valueOf(const Expression& expression, int64_t here) {
    const auto term = [&](SymbolId id) {
        return id == SymbolId::None ? OperandValue{0} : id == SymbolId::Here ? OperandValue{here} : valueOf(id);
    };
    const OperandValue plus = term(expression.symbol);
    const OperandValue minus = term(expression.minus);
    if (!plus.known || !minus.known) return {0, false};
    const auto sum = static_cast<int64_t>(static_cast<uint64_t>(plus.value) - minus.value + expression.addend);
    return {expression.part == Part::Whole ? sum : (expression.part == Part::Low ? sum : sum >> 8) & 0xff};
}

}  // namespace poly8::assembler
