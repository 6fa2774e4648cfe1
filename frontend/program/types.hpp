// Concrete types. They are interned, so two types are the same exactly when their pointers are equal. There is no
// way to write a type variable here: the specializer has replaced each one before the checker sees it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <tuple>

#include "machine/machine.hpp"

namespace poly8::sema {

struct Symbol;

enum class TypeKind : uint8_t {
    Error,  // of anything faulty; it silences further errors
    Void,   // of a call without exactly one result
    Bool,
    Ubyte,
    Byte,
    Uword,
    Word,
    Long,
    Float,
    Address,   // `pointer`: an untyped address
    Pointer,   // ^^element
    Struct,    // packed on every machine, so a field may lie at an odd address
    Array,     // `length` elements; a `str` variable is one too
    Slice,     // an array parameter: the address and the length of the caller's array
    Distinct,  // stored as `element`
};

struct Type {
    TypeKind kind = TypeKind::Error;
    uint32_t id = 0;
    uint32_t scalarSize = 0;  // in bytes; 0 unless it is a scalar
    bool isSigned = false;    // byte, word, long, and types distinct from them; addresses are unsigned
    bool isSplit = false;     // Array, Slice: all the low bytes, then all the high bytes
    bool isString = false;    // Array: a terminator follows the `length` characters
    uint32_t length = 0;      // Array
    uint32_t columns = 0;     // Array, if it has two dimensions
    const Type* element = nullptr;
    Symbol* symbol = nullptr;  // Struct, Distinct

    bool is(TypeKind which) const { return kind == which; }
    bool isError() const { return kind == TypeKind::Error; }
    bool isScalar() const { return scalarSize != 0; }
    bool isInteger() const { return kind >= TypeKind::Ubyte && kind <= TypeKind::Long; }
    bool isNumber() const { return kind >= TypeKind::Ubyte && kind <= TypeKind::Float; }
    bool isAnyPointer() const { return kind == TypeKind::Address || kind == TypeKind::Pointer; }
    bool isAnyArray() const { return kind == TypeKind::Array || kind == TypeKind::Slice; }
    // The type itself, or the base of a distinct type.
    const Type* base() const { return kind == TypeKind::Distinct ? element : this; }
};

// The bytes that a variable of the type takes, a string's terminator included. Not for a Slice.
uint32_t sizeOf(const Type& type);

// As a program would write it: `^^Stack<ubyte>`.
std::string name(const Type& type);

// As part of a listing's name: `ptr_Stack_ubyte`.
std::string mangledName(const Type& type);

// Wraps a value into the range of an integer, bool or pointer type.
int64_t wrap(int64_t value, const Type& type);

class Types {
public:
    explicit Types(const Machine& machine);

    // Error to Address.
    const Type* get(TypeKind kind) const { return &all[static_cast<size_t>(kind)]; }
    const Type* byId(uint32_t id) const { return &all[id]; }
    const Type* error() const { return get(TypeKind::Error); }
    const Type* none() const { return get(TypeKind::Void); }
    const Type* boolean() const { return get(TypeKind::Bool); }
    const Type* ubyte() const { return get(TypeKind::Ubyte); }
    const Type* uword() const { return get(TypeKind::Uword); }
    const Type* longInteger() const { return get(TypeKind::Long); }
    const Type* real() const { return get(TypeKind::Float); }
    const Type* address() const { return get(TypeKind::Address); }
    const Type* integer(uint32_t size, bool isSigned) const;

    const Type* pointerTo(const Type* element);
    const Type* text() { return pointerTo(ubyte()); }  // a `str` parameter
    const Type* array(const Type* element, uint32_t length, bool isSplit, uint32_t columns = 0);
    const Type* string(uint32_t length);
    const Type* slice(const Type* element, bool isSplit);

    // Each call makes a new type.
    const Type* newStruct(Symbol& symbol);
    const Type* newDistinct(Symbol& symbol, const Type* base);

private:
    const Type* add(Type type);
    const Type* intern(const Type& type);

    std::deque<Type> all;
    std::map<std::tuple<TypeKind, uint32_t, uint32_t, uint32_t, bool, bool>, const Type*> interned;
};

}  // namespace poly8::sema
