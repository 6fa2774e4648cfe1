#include "frontend/program/types.hpp"

#include <array>
#include <string_view>

#include "frontend/program/symbols.hpp"

namespace poly8::sema {
namespace {

// Nested type arguments can double a name at each level, so a longer one ends in "...".
constexpr size_t kLongestName = 120;

constexpr std::array<std::string_view, 10> kBasicNames = {"<error>", "nothing", "bool", "ubyte", "byte",
                                                          "uword",   "word",    "long", "float", "pointer"};

struct Spelling {
    std::string_view pointer, open, between, close;
};

constexpr Spelling kInSource = {"^^", "<", ", ", ">"};
constexpr Spelling kInListing = {"ptr_", "_", "_", ""};

void spell(const Type& type, const Spelling& spelling, std::string& text);

void spellStruct(const Struct& declared, const Spelling& spelling, std::string& text) {
    if (declared.generic == nullptr) {
        text += declared.name;
        return;
    }
    text += declared.generic->name;
    for (size_t i = 0; i < declared.typeArguments.size(); i++) {
        text += i == 0 ? spelling.open : spelling.between;
        spell(*declared.typeArguments[i], spelling, text);
    }
    text += spelling.close;
}

void spellArray(const Type& type, const Spelling& spelling, std::string& text) {
    if (&spelling == &kInListing) {
        text += type.isSplit ? "split_" : "array_";
        spell(*type.element, spelling, text);
    } else if (type.isString) {
        text += "str";
    } else {
        spell(*type.element, spelling, text);
        text += '[';
        if (type.columns != 0)
            text += std::to_string(type.length / type.columns) + "][" + std::to_string(type.columns);
        else if (type.is(TypeKind::Array))
            text += std::to_string(type.length);
        text += ']';
    }
}

void spell(const Type& type, const Spelling& spelling, std::string& text) {
    if (text.size() > kLongestName) return;
    switch (type.kind) {
        case TypeKind::Pointer:
            text += spelling.pointer;
            spell(*type.element, spelling, text);
            break;
        case TypeKind::Struct: spellStruct(type.symbol->as<Struct>(), spelling, text); break;
        case TypeKind::Array:
        case TypeKind::Slice: spellArray(type, spelling, text); break;
        case TypeKind::Distinct: text += type.symbol->name; break;
        default: text += kBasicNames[static_cast<size_t>(type.kind)];
    }
}

}  // namespace

uint32_t sizeOf(const Type& type) {
    if (type.is(TypeKind::Struct)) return type.symbol->as<Struct>().size;
    if (type.is(TypeKind::Array)) return type.length * sizeOf(*type.element) + (type.isString ? 1 : 0);
    return type.scalarSize;
}

std::string name(const Type& type) {
    std::string text;
    spell(type, kInSource, text);
    if (text.size() > kLongestName) text += "...";
    return text;
}

std::string mangledName(const Type& type) {
    std::string text;
    spell(type, kInListing, text);
    return text;
}

int64_t wrap(int64_t value, const Type& type) {
    if (type.base()->is(TypeKind::Bool)) return value != 0 ? 1 : 0;
    const int64_t range = int64_t{1} << (8 * type.scalarSize);
    const int64_t low = value & (range - 1);
    return type.isSigned && low >= range / 2 ? low - range : low;
}

Types::Types(const Machine& machine) {
    add({.kind = TypeKind::Error});
    add({.kind = TypeKind::Void});
    add({.kind = TypeKind::Bool, .scalarSize = 1});
    add({.kind = TypeKind::Ubyte, .scalarSize = 1});
    add({.kind = TypeKind::Byte, .scalarSize = 1, .isSigned = true});
    add({.kind = TypeKind::Uword, .scalarSize = 2});
    add({.kind = TypeKind::Word, .scalarSize = 2, .isSigned = true});
    add({.kind = TypeKind::Long, .scalarSize = 4, .isSigned = true});
    add({.kind = TypeKind::Float, .scalarSize = machine.floatSize()});
    add({.kind = TypeKind::Address, .scalarSize = machine.pointerSize});
}

const Type* Types::integer(uint32_t size, bool isSigned) const {
    if (size == 1) return get(isSigned ? TypeKind::Byte : TypeKind::Ubyte);
    if (size == 2) return get(isSigned ? TypeKind::Word : TypeKind::Uword);
    return longInteger();
}

const Type* Types::pointerTo(const Type* element) {
    return intern({.kind = TypeKind::Pointer, .scalarSize = address()->scalarSize, .element = element});
}

const Type* Types::array(const Type* element, uint32_t length, bool isSplit, uint32_t columns) {
    return intern(
        {.kind = TypeKind::Array, .isSplit = isSplit, .length = length, .columns = columns, .element = element});
}

const Type* Types::string(uint32_t length) {
    return intern({.kind = TypeKind::Array, .isString = true, .length = length, .element = ubyte()});
}

const Type* Types::slice(const Type* element, bool isSplit) {
    return intern({.kind = TypeKind::Slice, .isSplit = isSplit, .element = element});
}

const Type* Types::newStruct(Symbol& symbol) { return add({.kind = TypeKind::Struct, .symbol = &symbol}); }

const Type* Types::newDistinct(Symbol& symbol, const Type* base) {
    return add({.kind = TypeKind::Distinct,
                .scalarSize = base->scalarSize,
                .isSigned = base->isSigned,
                .element = base,
                .symbol = &symbol});
}

const Type* Types::add(Type type) {
    type.id = static_cast<uint32_t>(all.size());
    return &all.emplace_back(type);
}

const Type* Types::intern(const Type& type) {
    if (type.element->isError()) return error();
    const Type*& known =
        interned[{type.kind, type.element->id, type.length, type.columns, type.isSplit, type.isString}];
    if (known == nullptr) known = add(type);
    return known;
}

}  // namespace poly8::sema
