// The types of a checked program. They are interned, so two types are the same exactly when their pointers are equal.
// All are concrete: there is no way to write a type variable here, because the specializer has replaced each one
// before the checker sees it.
#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "machine/machine.hpp"

namespace poly8::sema {

struct Symbol;

enum class TypeKind : uint8_t {
    // The basic types, of which a program has exactly one each.
    Error,  // of anything that was reported as wrong; it silences the errors that would follow
    Void,   // of a call without exactly one result
    Bool,
    Ubyte,
    Byte,
    Uword,
    Word,
    Long,
    Ulong,
    Float,
    Address,  // `pointer`: an untyped address

    // The types that are built from others.
    Pointer,   // `^^element`
    Struct,    // packed on every machine, so a field may lie at an odd address
    Array,     // `length` elements; a `str` variable is one too
    Slice,     // an array parameter, `T[] values`: the address and the length of the caller's array
    Distinct,  // `type hour = ubyte`: stored as `element`, with none of its conversions or operators
    Enum,      // stored as the integer type `element`, to which it converts
};

// How the elements of an array lie in memory.
enum class Layout : uint8_t {
    Packed,  // one after another
    Split,   // words: all the low bytes, then all the high bytes
    Fields,  // structs: as lowering finds fastest for the CPU, so no part of the array has an address
};

struct Type {
    TypeKind kind = TypeKind::Error;
    uint32_t id = 0;                 // dense, in the order of creation
    uint32_t scalarSize = 0;         // in bytes; 0 for Error, Void, Struct, Array and Slice
    bool isSigned = false;           // byte, word, long, and types distinct from them; addresses are unsigned
    Layout layout = Layout::Packed;  // Array, Slice
    bool isString = false;           // Array: a zero byte follows the `length` characters
    uint32_t length = 0;             // Array: the elements of all rows together
    uint32_t columns = 0;            // Array: the length of a row if it has two dimensions, and otherwise 0
    const Type* element = nullptr;   // Pointer, Array, Slice, Distinct, Enum
    Symbol* symbol = nullptr;        // Struct, Distinct, Enum: the declaration

    bool is(TypeKind which) const { return kind == which; }
    bool isError() const { return kind == TypeKind::Error; }
    bool isScalar() const { return scalarSize != 0; }
    bool isSplit() const { return layout == Layout::Split; }

    // A distinct type is neither an integer nor a number, whatever its base is.
    bool isInteger() const {
        switch (kind) {
            case TypeKind::Ubyte:
            case TypeKind::Byte:
            case TypeKind::Uword:
            case TypeKind::Word:
            case TypeKind::Long:
            case TypeKind::Ulong: return true;
            default: return false;
        }
    }
    bool isNumber() const { return isInteger() || kind == TypeKind::Float; }

    bool isAnyPointer() const { return kind == TypeKind::Address || kind == TypeKind::Pointer; }
    bool isAnyArray() const { return kind == TypeKind::Array || kind == TypeKind::Slice; }
    bool isPointerToStruct() const { return kind == TypeKind::Pointer && element->kind == TypeKind::Struct; }

    // The type itself, or the base of a distinct type or an enum.
    const Type* base() const { return kind == TypeKind::Distinct || kind == TypeKind::Enum ? element : this; }
};

// The bytes that a variable of the type takes, a string's terminator included. Not for a Slice. A struct must have
// been resolved.
uint32_t sizeOf(const Type& type);

// As a program would write it: `^^Stack<ubyte>`.
std::string name(const Type& type);

// As part of a label in a listing: `ptr_Stack_ubyte`.
std::string mangledName(const Type& type);

// Wraps a value into the range of an integer or pointer type, as storing it would. For a bool, all but 0 gives 1.
int64_t wrap(int64_t value, const Type& type);

// Owns and interns the types of one program. The machine gives the sizes of floats and addresses.
class Types {
public:
    explicit Types(const Machine& machine);

    // Only for a basic type, whose id is the number of its kind.
    const Type* get(TypeKind kind) const { return &all[static_cast<size_t>(kind)]; }
    const Type* byId(uint32_t id) const { return &all[id]; }

    const Type* error() const { return get(TypeKind::Error); }
    const Type* none() const { return get(TypeKind::Void); }
    const Type* boolean() const { return get(TypeKind::Bool); }
    const Type* ubyte() const { return get(TypeKind::Ubyte); }
    const Type* byte() const { return get(TypeKind::Byte); }
    const Type* uword() const { return get(TypeKind::Uword); }
    const Type* word() const { return get(TypeKind::Word); }
    const Type* longInteger() const { return get(TypeKind::Long); }
    const Type* ulong() const { return get(TypeKind::Ulong); }
    const Type* real() const { return get(TypeKind::Float); }
    const Type* address() const { return get(TypeKind::Address); }

    // `size` is in bytes. Above 2 the result is `long`, whichever sign is asked for.
    const Type* integer(uint32_t size, bool isSigned) const;
    const Type* unsignedInteger(uint32_t size) const { return integer(size, /*isSigned=*/false); }
    const Type* signedInteger(uint32_t size) const { return integer(size, /*isSigned=*/true); }

    // The integer type that is as wide as an address: uword or long.
    const Type* addressInteger() const { return unsignedInteger(address()->scalarSize); }

    // Each of these gives the error type if the element is the error type.
    const Type* pointerTo(const Type* element);
    const Type* array(const Type* element, uint32_t length, Layout layout = Layout::Packed, uint32_t columns = 0);
    const Type* slice(const Type* element, Layout layout = Layout::Packed);

    const Type* string(uint32_t length);               // of a `str` variable or a string literal
    const Type* text() { return pointerTo(ubyte()); }  // of a `str` parameter, result or field

    // Structs and distinct types are told apart by their declarations, so each call makes a new type.
    const Type* newStruct(Symbol& symbol);
    const Type* newDistinct(Symbol& symbol, const Type* base);
    const Type* newEnum(Symbol& symbol, const Type* base);

private:
    // What makes a pointer, an array or a slice the same as another.
    struct Key {
        TypeKind kind;
        uint32_t elementId;
        uint32_t length;
        uint32_t columns;
        Layout layout;
        bool isString;

        auto operator<=>(const Key&) const = default;
    };

    const Type* add(Type type);
    const Type* intern(const Type& type);

    std::deque<Type> all;  // by id; a deque never moves its elements
    std::map<Key, const Type*> interned;
};

}  // namespace poly8::sema
