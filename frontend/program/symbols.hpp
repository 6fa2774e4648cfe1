// Everything that has a name. A symbol is declared as soon as its scope is looked into, but the fields below `Symbol`
// are filled only when it is resolved. Every symbol that a checked expression or statement points to is resolved.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "frontend/program/tree.hpp"

namespace poly8::sema {

struct Scope;

enum class SymbolKind : uint8_t {
    Block,
    Sub,
    Variable,
    Constant,
    Label,  // a bare Symbol
    Struct,
    DistinctType,
    Alias,
    // Bare Symbols that only the specializer understands. No checked tree points to one.
    GenericSub,
    GenericStruct,
    Overload,
};

enum class Progress : uint8_t { NotStarted, Started, Done };

struct Symbol {
    explicit Symbol(SymbolKind which) : kind(which) {}

    SymbolKind kind;
    Progress resolution = Progress::NotStarted;
    bool isLibrary = false;
    bool isPrefixed = true;  // assembly names it with `p8v_` and its kin
    bool isPrivate = false;
    bool isUsed = false;  // some Prog8 code names it
    uint32_t id = 0;      // dense, in the order of creation
    std::string_view name;
    Span span;
    Scope* parent = nullptr;  // null for a block, a string literal and a memory block
    const ast::Statement* syntax = nullptr;

    bool is(SymbolKind which) const { return kind == which; }

    template <typename Derived>
    Derived& as() {
        return static_cast<Derived&>(*this);
    }
    template <typename Derived>
    const Derived& as() const {
        return static_cast<const Derived&>(*this);
    }
};

// `main.start.counter`
std::string qualifiedName(const Symbol& symbol);

struct Scope : Symbol {
    using Symbol::Symbol;

    bool isDeclared = false;
    std::vector<Symbol*> members;  // in source order, a sub's parameters first; no specializations or cases
    std::unordered_map<std::string_view, Symbol*> byName;
};

enum class ZeroPageWish : uint8_t { DontCare, Prefer, Require, Never };

struct Variable : Symbol {
    enum class Role : uint8_t {
        Declared,
        Parameter,
        Mapped,
        // These have made-up names, and are in no scope's members.
        StringLiteral,  // one for all equal literals, but a struct instance has its own
        ArrayLiteral,
        StructInstance,
        MemoryBlock,  // named as in `memory()`; an array of ubytes that is never cleared
    };

    Variable() : Symbol(SymbolKind::Variable) {}

    Role role = Role::Declared;
    ZeroPageWish zeroPage = ZeroPageWish::DontCare;
    bool isScratch = false;  // these two tags are the library's: see ir::Scratch and ir::Contended
    bool isContended = false;
    bool isShared = false;
    bool isDirty = false;
    bool isClearedOnEntry = false;  // a local scalar with no initial value that is not @dirty
    bool isAssigned = false;        // or may be, besides by its declaration
    bool isAddressTaken = false;
    uint32_t alignment = 1;  // as the program asks
    const Type* type = nullptr;
    std::string_view registerName;        // of a parameter: `AY`, `R0`, `R0R1`, `Pc`, `FAC1`, `D0`, or empty
    const Expression* address = nullptr;  // Mapped: a static expression, usually an Integer

    // What it holds when the program starts; with none of these, zeros.
    std::string bytes;  // a string, with its terminator
    Expressions data;   // static expressions: an array's elements, a struct's scalars in order, or the one value of a
                        // block's scalar
    const Statement* initializer = nullptr;  // a block's scalar with a run-time value; one Unpack may serve several

    const Expression* startAddress = nullptr;  // the static address that its declaration gives a scalar, if any
};

// A `const` or an enum member (`Colour::RED`). Its uses are folded; assembly may still name it.
struct Constant : Symbol {
    Constant() : Symbol(SymbolKind::Constant) {}

    const Expression* value = nullptr;  // static
};

struct Field {
    std::string_view name;
    Span span;
    const Type* type = nullptr;
    uint32_t offset = 0;
};

// What a tag on a parameter or a field says of the memory at that address. Its amount is count * scale + extra, in the
// elements of a typed pointer and otherwise in bytes.
struct Extent {
    enum class Kind : uint8_t {
        Holds,     // the sub uses that much
        Capacity,  // it may use up to that much
        Halves,    // that many low bytes, and then as many high bytes
        Filled,    // the amount is a value that it stores in every word
    };

    Kind kind = Kind::Holds;
    size_t address = 0;  // these two number the parameters or the fields
    std::optional<size_t> count;
    int64_t scale = 1;
    int64_t extra = 0;
    Span span;
};

struct Struct : Symbol {
    Struct() : Symbol(SymbolKind::Struct) {}

    const Type* type = nullptr;
    std::vector<Field> fields;
    std::unordered_map<std::string_view, size_t> fieldNumbers;
    std::vector<Extent> extents;
    uint32_t size = 0;
    Symbol* generic = nullptr;  // of an instance
    std::vector<const Type*> typeArguments;

    const Field* field(std::string_view wanted) const {
        const auto found = fieldNumbers.find(wanted);
        return found != fieldNumbers.end() ? &fields[found->second] : nullptr;
    }
};

struct DistinctType : Symbol {
    DistinctType() : Symbol(SymbolKind::DistinctType) {}

    const Type* type = nullptr;
};

struct Alias : Symbol {
    Alias() : Symbol(SymbolKind::Alias) {}

    Symbol* target = nullptr;  // never an alias; null if it is faulty or stands for a builtin function
    std::string_view builtin;
    std::vector<std::string_view> fields;  // that follow the target, a struct pointer
};

struct SubResult {
    const Type* type = nullptr;
    std::string_view registerName;
};

struct Sub : Scope {
    enum class Form : uint8_t { Plain, Assembly, External };

    Sub() : Scope(SymbolKind::Sub) {}

    Form form = Form::Plain;
    bool isInline = false;
    bool isReentrant = false;
    std::vector<Variable*> parameters;
    std::vector<SubResult> results;
    std::vector<std::string_view> clobbers;
    std::vector<Extent> extents;

    // External.
    uint32_t address = 0;
    const Expression* bank = nullptr;  // a ubyte constant or variable,
    Sub* bankSelector = nullptr;       // or a sub that gives the bank

    // A specialization or a case has a name such as `identity__ubyte`, which is unique in its scope.
    Symbol* generic = nullptr;  // the declaration that it was cloned from
    std::string bindings;       // `T = ubyte, U = word`
    std::vector<const Type*> typeArguments;
    bool isSpecialization = false;  // or a case

    // After Program::check.
    Progress checking = Progress::NotStarted;
    bool isFaulty = false;
    Statements body;
};

// All blocks of one name, merged.
struct Block : Scope {
    struct Part {
        const ast::Block* syntax = nullptr;
        const ast::Module* module = nullptr;
    };

    Block() : Scope(SymbolKind::Block) {}

    std::vector<Part> parts;
    int64_t address = -1;  // if the program fixes it
    bool forceOutput = false;
    bool ignoreUnused = false;
    bool veraMultiplies = false;

    // After Program::check: Declaration, Assembly, Include, Align and JumpTable statements, in source order. In a
    // library block, the declared symbols may still be unresolved.
    Progress checking = Progress::NotStarted;
    Statements items;
};

}  // namespace poly8::sema
