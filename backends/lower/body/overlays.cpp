// Follows untyped addresses through the checked tree. overlays.hpp has the idea and the terms.
//
// Lowering reports an expression before its operands. So a use that is understood, such as an overlay, can mark the
// nodes of its address as accounted for, and every other use makes an address escape without having to be listed here.
#include "backends/lower/body/overlays.hpp"

#include <set>

#include "frontend/program/operators.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;
using sema::Operator;
using sema::TypeKind;
using Role = sema::Variable::Role;

// On the 68000 a program keeps an untyped address in a `pointer`, a `long` or a `ulong`.
bool isUntypedAddress(const sema::Type& type) {
    return type.is(TypeKind::Address) || type.is(TypeKind::Long) || type.is(TypeKind::Ulong);
}

bool isCastOrOperation(const sema::Expression& value) {
    return value.is(ExpressionKind::Convert) || value.is(ExpressionKind::Binary);
}

// Whether the result lies in the same buffer as one of the operands: `p + 4`, or `p & -2`, which aligns it.
bool staysInBuffer(Operator op) { return sema::isAdditive(op) || op == Operator::BitAnd; }

}  // namespace

bool isHolder(const sema::Variable& variable) {
    return isUntypedAddress(*variable.type) && variable.role == Role::Declared && !variable.isShared;
}

// ---- Groups

// Each step also halves the path, which keeps a long chain of copies from taking quadratic time.
const sema::Symbol* Overlays::groupOf(const sema::Symbol* variable) {
    for (auto link = parents.find(variable); link != parents.end(); link = parents.find(variable)) {
        if (const auto next = parents.find(link->second); next != parents.end()) link->second = next->second;
        variable = link->second;
    }
    return variable;
}

void Overlays::join(const sema::Symbol* variable, const Sources& sources) {
    const sema::Symbol* group = groupOf(variable);
    for (const sema::Symbol* source : sources.variables)
        if (const sema::Symbol* other = groupOf(source); other != group) parents.emplace(other, group);
    if (sources.hasUnknown) taint(*variable);
}

// ---- Addresses that are followed

void Overlays::findSources(const sema::Expression& address, Sources& sources) {
    accountedFor.insert(&address);

    // A constant or a narrow value is an offset. So is a product, below.
    const bool isWide = address.type->base()->scalarSize == sizeof(uint32_t);
    if (address.is(ExpressionKind::Integer) || !isWide) return taintAddressesIn(address);

    if (isUntypedAddress(*address.type)) {
        switch (address.kind) {
            case ExpressionKind::AddressOf: return findBuffer(*address.operands[0], sources);
            case ExpressionKind::Convert: return findSources(*address.operands[0], sources);
            case ExpressionKind::Previous: sources.hasPrevious = true; return;
            case ExpressionKind::Binary:
                if (!staysInBuffer(address.op)) return taintAddressesIn(address);
                for (const sema::Expression* operand : address.operands) findSources(*operand, sources);
                return;
            case ExpressionKind::Variable:
                if (!isHolder(address.symbol->as<sema::Variable>())) break;
                return sources.variables.push_back(address.symbol);
            default: break;
        }
    }

    sources.hasUnknown = true;
    taintAddressesIn(address);
}

void Overlays::findBuffer(const sema::Expression& part, Sources& sources) {
    const sema::Expression& place = sema::rootOf(part);
    if (place.is(ExpressionKind::Indirect) || place.is(ExpressionKind::Slice))
        return findSources(*place.operands[0], sources);
    if (!place.is(ExpressionKind::Variable)) {
        sources.hasUnknown = true;
        return;
    }

    // An array parameter and a memory-mapped variable are only other names for some memory.
    const auto& buffer = place.symbol->as<sema::Variable>();
    sources.hasUnknown |= buffer.type->is(TypeKind::Slice) || buffer.role == Role::Mapped;
    sources.variables.push_back(&buffer);

    // A struct may be assigned as a whole, or be a parameter.
    if (!buffer.data.empty() || !buffer.bytes.empty() || buffer.type->is(TypeKind::Struct)) taint(buffer);
}

bool Overlays::noteOverlay(const sema::Expression& address, const sema::Type& type) {
    Sources sources;
    findSources(address, sources);
    if (sources.variables.empty()) return false;

    join(sources.variables.front(), sources);
    overlays.push_back({sources.variables.front(), &type});
    return true;
}

void Overlays::noteAssignment(const sema::Variable& holder, const sema::Expression& value) {
    Sources sources;
    findSources(value, sources);
    join(&holder, sources);

    // A number other than null is the address of memory that is not the program's alone.
    const bool isNumber = sources.variables.empty() && !sources.hasPrevious;
    const bool isNull = value.is(ExpressionKind::Integer) && value.integer == 0;
    if (isNumber && !isNull) taint(holder);
}

void Overlays::noteTransient(const sema::Expression& address) {
    accountedFor.insert(&address);
    if (!isCastOrOperation(address)) return;
    for (const sema::Expression* operand : address.operands) noteTransient(*operand);
}

// ---- Addresses that are lost from sight

// A typed pointer gives access to its memory under that type only, until a cast, which Alignment sees.
void Overlays::noteValue(const sema::Expression& value) {
    if (value.type->is(TypeKind::Pointer) || accountedFor.contains(&value)) return;
    taintAddressesIn(value);
}

void Overlays::taint(const sema::Symbol& variable) { tainted.insert(&variable); }

void Overlays::taintPlace(const sema::Expression& part) {
    const sema::Expression& place = sema::rootOf(part);
    if (place.is(ExpressionKind::Variable)) return taint(*place.symbol);
    if (place.is(ExpressionKind::Indirect) || place.is(ExpressionKind::Slice)) taintAddressesIn(*place.operands[0]);
}

// Operands of other kinds, such as a call's arguments, come to noteValue by themselves.
void Overlays::taintAddressesIn(const sema::Expression& value) {
    if (value.is(ExpressionKind::AddressOf)) return taintPlace(*value.operands[0]);
    if (value.is(ExpressionKind::Slice)) return taintPlace(value);
    if (value.is(ExpressionKind::Variable) && isUntypedAddress(*value.type)) return taint(*value.symbol);

    // No address can be made from the result of a comparison.
    if (!isCastOrOperation(value) || value.type->base()->is(TypeKind::Bool)) return;
    for (const sema::Expression* operand : value.operands) taintAddressesIn(*operand);
}

// ---- The verdict

std::vector<const sema::Type*> Overlays::unreliableTypes() {
    std::set<const sema::Symbol*> unreliable;
    for (const sema::Symbol* variable : tainted) unreliable.insert(groupOf(variable));

    // What is stored under one type is arbitrary bytes to another.
    std::map<const sema::Symbol*, const sema::Type*> firstTypes;  // by group
    for (const Overlay& overlay : overlays) {
        const auto first = firstTypes.emplace(groupOf(overlay.variable), overlay.type).first;
        if (first->second != overlay.type) unreliable.insert(first->first);
    }

    std::vector<const sema::Type*> types;
    for (const Overlay& overlay : overlays)
        if (unreliable.contains(groupOf(overlay.variable))) types.push_back(overlay.type);
    return types;
}

}  // namespace poly8::lower
