// Everything that has a name. Declarations may come in any order and most of the library is never used, so a symbol is
// filled in three steps, each taken only when something needs it:
//
//   declared   It has the fields of `Symbol`, and is a member of its scope. The first search of the scope does this.
//   resolved   It has the fields of its derived struct: a variable's type, a sub's signature, a struct's layout.
//   checked    A sub has its `body`, and a block its `items`. See Program::check.
//
// Every symbol that a checked expression or statement points to is at least resolved.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "frontend/program/binding.hpp"
#include "frontend/program/tree.hpp"

namespace poly8::sema {

struct Scope;
struct Sub;

enum class SymbolKind : uint8_t {
    Block,
    Sub,
    Variable,
    Constant,
    Label,  // a bare Symbol
    Struct,
    DistinctType,
    Enum,
    Alias,
    // Bare Symbols that only the specializer understands. No checked tree points to one.
    GenericSub,
    GenericStruct,
    Overload,
};

// How far a step has come. Meeting a symbol that is `Started` again means that it depends on itself.
enum class Progress : uint8_t { NotStarted, Started, Done };

struct Symbol {
    explicit Symbol(SymbolKind which) : kind(which) {}

    SymbolKind kind;
    Progress resolution = Progress::NotStarted;
    bool isLibrary = false;
    bool isPrefixed = true;  // assembly names it with a prefix for its kind, as in `p8v_counter`
    bool isPrivate = false;  // hidden from other blocks
    bool isUsed = false;     // some Prog8 code names it, or it needs no warning for being unused
    uint32_t id = 0;         // dense, in the order of creation
    std::string_view name;
    Span span;                               // of the name, where it is declared
    Scope* parent = nullptr;                 // null for a block, a string literal and a memory block
    const ast::Statement* syntax = nullptr;  // the declaration; null for a symbol that the checker made up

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

// A block or a sub. The bodies of `if`s and loops are no scopes: what they declare belongs to the whole sub.
struct Scope : Symbol {
    using Symbol::Symbol;

    bool isDeclared = false;       // its members have been entered
    std::vector<Symbol*> members;  // in source order, a sub's parameters first; no specializations or cases
    std::unordered_map<std::string_view, Symbol*> byName;
};

// No tag, `@zp`, `@requirezp` and `@nozp`.
enum class ZeroPageWish : uint8_t { DontCare, Prefer, Require, Never };

struct Variable : Symbol {
    enum class Role : uint8_t {
        Declared,  // `ubyte x`, or the variable of a `for`
        Parameter,
        Mapped,     // `&ubyte border = $d020`: a name for `address`, with no storage of its own
        Reference,  // a `ref`: a name for `place`. No checked tree points to it

        // These have made-up names, and are in no scope's members.
        StringLiteral,   // one for all equal literals, but a struct instance has its own
        ArrayLiteral,    // `[1, 2]` where it is not an array variable's initial value
        StructInstance,  // `^^Node : [1, 0]`
        MemoryBlock,     // named as in `memory()`; an array of ubytes that is never cleared
    };

    Variable() : Symbol(SymbolKind::Variable) {}

    Role role = Role::Declared;
    ZeroPageWish zeroPage = ZeroPageWish::DontCare;
    bool isScratch = false;    // the library's `@scratch`: working storage, which an interrupt handler's guard saves
    bool isContended = false;  // the library's `@contended`: a bool that is true if a handler runs code that reads it
    bool isConstant = false;   // `const` data, which nothing may store to
    bool isShared = false;     // `@shared`: assembly uses it
    bool isDirty = false;      // `@dirty`: it need not be cleared
    bool isClearedOnEntry = false;  // a local scalar with no initial value that is not @dirty
    bool isAssigned = false;        // something may change it, apart from its declaration and `startAddress`
    bool isAddressTaken = false;    // by `&` on the whole variable
    uint32_t alignment = 1;         // in bytes, as the program asks
    const Type* type = nullptr;
    std::string_view registerName;        // of a parameter: `AY`, `R0`, `R0R1`, `Pc`, `FAC1`, `D0`, or empty
    const Expression* address = nullptr;  // Mapped: a static expression, usually an Integer
    const Expression* place = nullptr;    // Reference

    // What it holds when the program starts; with none of these, zeros.
    std::string bytes;  // a string, with its terminator
    Expressions data;   // static expressions: an array's elements, a struct's scalars in order, or the one value of a
                        // block's scalar. A Compound among them stands for all the scalars of its type
    const Statement* initializer = nullptr;  // a block's scalar with a run-time value; one Unpack may serve several

    // The static address that a scalar gets from its declaration or its first assignment, as in `uword p = &cells`.
    // Unless the variable may change, it always points there, and lowering checks counts against that storage.
    const Expression* startAddress = nullptr;

    // The value in the declaration of a scalar of the program's, if nothing can change it afterwards.
    const Expression* onlyValue = nullptr;
};

// A `const` or an enum member (`Colour::RED`). Its uses are folded; assembly may still name it.
struct Constant : Symbol {
    Constant() : Symbol(SymbolKind::Constant) {}

    const Expression* value = nullptr;  // static, or for an array, a string or a struct, a Variable that isConstant
};

struct Field {
    std::string_view name;
    Span span;
    const Type* type = nullptr;
    uint32_t offset = 0;  // in bytes, from the start of the struct
};

// What a tag on a parameter or a field says of the memory at that address. Its amount is count * scale + extra, in the
// elements of a typed pointer and otherwise in bytes. In `sub f(pointer p @holds(n * 2 + 1), ubyte n)`, `address` is 0,
// `count` is 1, `scale` is 2 and `extra` is 1.
struct Extent {
    enum class Kind : uint8_t {
        Holds,     // the sub uses that much
        Capacity,  // it may use up to that much
        Halves,    // that many low bytes, and then as many high bytes
        Filled,    // the amount is a value that it stores in every word
    };

    Kind kind = Kind::Holds;
    size_t address = 0;           // the position of the parameter or field that has the tag
    std::optional<size_t> count;  // that of the one with the count; none if the amount is just `extra`
    int64_t scale = 1;
    int64_t extra = 0;
    Span span;
};

struct Struct : Symbol {
    Struct() : Symbol(SymbolKind::Struct) {}

    const Type* type = nullptr;
    std::vector<Field> fields;
    std::unordered_map<std::string_view, size_t> fieldNumbers;  // by name, the position in `fields`
    std::vector<Extent> extents;
    uint32_t depth = 1;       // the levels of structs that it holds by value, itself included
    uint32_t size = 0;        // in bytes
    Sub* equality = nullptr;  // its case of `==`; set once something compares the struct, or one that contains it

    // Of an instance such as `Pair<ubyte, word>`: the generic struct, and its arguments.
    Symbol* generic = nullptr;
    std::vector<Binding> typeArguments;

    const Field* field(std::string_view wanted) const {
        const auto found = fieldNumbers.find(wanted);
        return found != fieldNumbers.end() ? &fields[found->second] : nullptr;
    }
};

// `type hour = ubyte`
struct DistinctType : Symbol {
    DistinctType() : Symbol(SymbolKind::DistinctType) {}

    const Type* type = nullptr;
    Sub* equality = nullptr;  // as for a struct
};

// The name of `enum State { WALK, HOP }`, as a type. Its members are Constants of the same scope.
struct Enum : Symbol {
    Enum() : Symbol(SymbolKind::Enum) {}

    const Type* type = nullptr;
};

// `alias short = some.long.name`. Its uses are replaced by the target, so no checked tree points to an alias.
struct Alias : Symbol {
    Alias() : Symbol(SymbolKind::Alias) {}

    Symbol* target = nullptr;              // never an alias; null if it is faulty or stands for a builtin function
    std::string_view builtin;              // the function's name, if it stands for one
    std::vector<std::string_view> fields;  // in `alias x = player.position.x`, the names after the variable `player`
};

struct SubResult {
    const Type* type = nullptr;
    std::string_view registerName;  // spelled as for a parameter; only an asmsub or an extsub has one
};

struct Sub : Scope {
    enum class Form : uint8_t { Plain, Assembly, External };  // `sub`, `asmsub` and `extsub`

    Sub() : Scope(SymbolKind::Sub) {}

    Form form = Form::Plain;
    bool isInline = false;
    bool isReentrant = false;
    std::vector<Variable*> parameters;
    std::vector<SubResult> results;
    std::vector<std::string_view> clobbers;  // the registers that it is declared to change
    std::vector<Extent> extents;

    // Of an extsub. Without `@bank`, both `bank` and `bankSelector` are null.
    uint32_t address = 0;
    const Expression* bank = nullptr;  // a ubyte constant or variable,
    Sub* bankSelector = nullptr;       // or a sub that gives the bank

    // Of a specialization (a generic sub's copy for one list of types) or a case (an overload's or an operator's sub
    // for one type). Either has a name such as `identity__ubyte`, which is unique in its scope.
    Symbol* generic = nullptr;  // the generic sub or the overload; null for the case of an operator
    std::string bindings;       // `T = ubyte, U = word`
    std::vector<Binding> typeArguments;
    bool isSpecialization = false;  // or a case

    // A sub with `ref` or array parameters has a copy for each kind of place that it is given. The copies have the
    // sub's span and type arguments, and share its static variables.
    bool hasCopies = false;        // it has such parameters, or is such a copy
    bool takesReferences = false;  // it has `ref` parameters, so only its copies are called and lowered
    Sub* original = nullptr;       // of a copy

    // After Program::check.
    Progress checking = Progress::NotStarted;
    bool isFaulty = false;
    Statements body;
};

// All blocks of one name, which `%option merge` joins. Each of them, as it is written, is a part.
struct Block : Scope {
    struct Part {
        const ast::Block* syntax = nullptr;
        const ast::Module* module = nullptr;
    };

    Block() : Scope(SymbolKind::Block) {}

    std::vector<Part> parts;      // first the one that the others merge into
    int64_t address = -1;         // as in `sprites $2000 {`; -1 if the program leaves it open
    bool forceOutput = false;     // `%option force_output`: kept even if nothing names it
    bool ignoreUnused = false;    // `%option ignore_unused`
    bool veraMultiplies = false;  // `%option verafxmuls`: word products use the X16's VERA chip

    // After Program::check: Declaration, Assembly, Include, Align and JumpTable statements, in source order. In a
    // library block, the declared symbols may still be unresolved.
    Progress checking = Progress::NotStarted;
    Statements items;
};

}  // namespace poly8::sema
