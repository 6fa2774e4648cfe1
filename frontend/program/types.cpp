// Interning of types, and their names. One recursive walk spells a type both for messages and for labels; only the
// punctuation differs.
#include "frontend/program/types.hpp"

#include <string_view>

#include "frontend/program/symbols.hpp"

namespace poly8::sema {
namespace {

// In characters. `Pair<T, T>` doubles the name of T, so nested instances have names of exponential length. Spelling
// stops once a name is longer than this, and in a message the name then ends in "...".
constexpr size_t kLongestName = 120;

struct Notation {
    std::string_view pointer;
    std::string_view beforeArguments;
    std::string_view betweenArguments;
    std::string_view afterArguments;
    bool isLabel;  // only letters, digits and underscores may appear
};

constexpr Notation kInSource = {"^^", "<", ", ", ">", /*isLabel=*/false};
constexpr Notation kInListing = {"ptr_", "_", "_", "", /*isLabel=*/true};

void spell(const Type& type, const Notation& notation, std::string& text);

// An instance of a generic struct is spelled from the generic's name and its arguments: `Pair<ubyte, word>`.
void spellStruct(const Struct& declared, const Notation& notation, std::string& text) {
    if (declared.generic == nullptr) {
        text += declared.name;
        return;
    }

    text += declared.generic->name;
    for (size_t i = 0; i < declared.typeArguments.size(); i++) {
        text += i == 0 ? notation.beforeArguments : notation.betweenArguments;
        const Binding& argument = declared.typeArguments[i];
        if (argument.value)
            text += spellValue(argument, notation.isLabel);
        else
            spell(*argument.type, notation, text);
    }
    text += notation.afterArguments;
}

// `ubyte[4]`, `ubyte[2][3]`, `ubyte[]` or `str`. A label has no length, since one specialization serves them all.
void spellArray(const Type& type, const Notation& notation, std::string& text) {
    if (notation.isLabel) {
        text += type.isSplit() ? "split_" : "array_";
        spell(*type.element, notation, text);
        return;
    }
    if (type.isString) {
        text += "str";
        return;
    }

    spell(*type.element, notation, text);
    text += '[';
    if (type.columns != 0)
        text += std::to_string(type.length / type.columns) + "][" + std::to_string(type.columns);
    else if (type.is(TypeKind::Array))
        text += std::to_string(type.length);
    text += ']';
}

// Appends the type's name to `text`, unless that is too long already.
void spell(const Type& type, const Notation& notation, std::string& text) {
    if (text.size() > kLongestName) return;

    switch (type.kind) {
        case TypeKind::Error: text += "<error>"; break;
        case TypeKind::Void: text += "nothing"; break;
        case TypeKind::Bool: text += "bool"; break;
        case TypeKind::Ubyte: text += "ubyte"; break;
        case TypeKind::Byte: text += "byte"; break;
        case TypeKind::Uword: text += "uword"; break;
        case TypeKind::Word: text += "word"; break;
        case TypeKind::Long: text += "long"; break;
        case TypeKind::Ulong: text += "ulong"; break;
        case TypeKind::Float: text += "float"; break;
        case TypeKind::Address: text += "pointer"; break;
        case TypeKind::Pointer:
            text += notation.pointer;
            spell(*type.element, notation, text);
            break;
        case TypeKind::Struct: spellStruct(type.symbol->as<Struct>(), notation, text); break;
        case TypeKind::Array:
        case TypeKind::Slice: spellArray(type, notation, text); break;
        case TypeKind::Distinct:
        case TypeKind::Enum: text += type.symbol->name; break;
    }
}

Type storedAs(const Type& base, TypeKind kind, Symbol& symbol) {
    return {
        .kind = kind, .scalarSize = base.scalarSize, .isSigned = base.isSigned, .element = &base, .symbol = &symbol};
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

    const int64_t valueCount = int64_t{1} << (8 * type.scalarSize);
    const int64_t bits = value & (valueCount - 1);
    const bool isNegative = type.isSigned && bits >= valueCount / 2;
    return isNegative ? bits - valueCount : bits;
}

// The basic types are added in the order of TypeKind, so that `get` can index by kind.
Types::Types(const Machine& machine) {
    add({.kind = TypeKind::Error});
    add({.kind = TypeKind::Void});
    add({.kind = TypeKind::Bool, .scalarSize = 1});
    add({.kind = TypeKind::Ubyte, .scalarSize = 1});
    add({.kind = TypeKind::Byte, .scalarSize = 1, .isSigned = true});
    add({.kind = TypeKind::Uword, .scalarSize = 2});
    add({.kind = TypeKind::Word, .scalarSize = 2, .isSigned = true});
    add({.kind = TypeKind::Long, .scalarSize = 4, .isSigned = true});
    add({.kind = TypeKind::Ulong, .scalarSize = 4});
    add({.kind = TypeKind::Float, .scalarSize = machine.floatSize()});
    add({.kind = TypeKind::Address, .scalarSize = machine.pointerSize});
}

const Type* Types::integer(uint32_t size, bool isSigned) const {
    if (size == 1) return isSigned ? byte() : ubyte();
    if (size == 2) return isSigned ? word() : uword();
    return longInteger();
}

const Type* Types::pointerTo(const Type* element) {
    return intern({.kind = TypeKind::Pointer, .scalarSize = address()->scalarSize, .element = element});
}

const Type* Types::array(const Type* element, uint32_t length, Layout layout, uint32_t columns) {
    return intern(
        {.kind = TypeKind::Array, .layout = layout, .length = length, .columns = columns, .element = element});
}

const Type* Types::slice(const Type* element, Layout layout) {
    return intern({.kind = TypeKind::Slice, .layout = layout, .element = element});
}

const Type* Types::string(uint32_t length) {
    return intern({.kind = TypeKind::Array, .isString = true, .length = length, .element = ubyte()});
}

const Type* Types::newStruct(Symbol& symbol) { return add({.kind = TypeKind::Struct, .symbol = &symbol}); }

const Type* Types::newDistinct(Symbol& symbol, const Type* base) {
    return add(storedAs(*base, TypeKind::Distinct, symbol));
}

const Type* Types::newEnum(Symbol& symbol, const Type* base) { return add(storedAs(*base, TypeKind::Enum, symbol)); }

const Type* Types::add(Type type) {
    type.id = static_cast<uint32_t>(all.size());
    return &all.emplace_back(type);
}

const Type* Types::intern(const Type& type) {
    // A pointer to a faulty type is as faulty, and must silence later errors in the same way.
    if (type.element->isError()) return error();

    const Key key{type.kind, type.element->id, type.length, type.columns, type.layout, type.isString};
    const Type*& known = interned[key];
    if (known == nullptr) known = add(type);
    return known;
}

}  // namespace poly8::sema
