// Checked expressions and statements. Every name is resolved, every conversion is written out and every constant
// expression is folded. With `ubyte n` and `uword total`:
//
//     total += n * (2 + 1)   is   Assignment(Variable total, Binary +(Previous, Convert(Binary *(Variable n, 3))))
//
// Operands are evaluated in the order in which a node lists them. Nodes live in the compilation's arena, never change
// once they are in a tree, and may be shared between trees.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frontend/program/operators.hpp"
#include "frontend/program/types.hpp"
#include "frontend/syntax/ast.hpp"

namespace poly8::sema {

using ast::Flag;

struct Expression;
struct OpenValue;
using Expressions = std::vector<const Expression*>;

// The builtin functions that need code of their own, each with its operands and results. Operands that are combined,
// such as those of `min`, have one type. The other builtin functions leave ordinary nodes: `len`, `sizeof` and
// `offsetof` become constants, `lsb` and `lsw` a Convert, `memory` an AddressOf, and the `peek` and `poke` families an
// Indirect.
enum class Builtin : uint8_t {
    Abs,               // (x) -> the same type, but unsigned for a byte or a word
    Sign,              // (x) -> byte
    Sqrt,              // (ubyte or uword) -> ubyte, (long or ulong) -> uword, (float) -> float
    Min,               // (a, b)
    Max,               // (a, b)
    Clamp,             // (value, minimum, maximum)
    DivMod,            // (a, b) -> quotient, remainder
    Msb,               // (word or long) -> its highest byte
    Msw,               // (long) -> uword
    Lmh,               // (long) -> its three lowest bytes, the lowest first
    MakeWord,          // (high ubyte, low ubyte)
    MakeLong,          // four ubytes, the highest first
    MakeLong2,         // (high uword, low uword)
    Push,              // (value of any scalar type)
    Pop,               // () -> `type`
    Compare,           // (a, b): `cmp`, which only sets the status flags
    Pokemon,           // (address, ubyte): stores the byte -> the byte that was there
    Rol,               // (place), through the carry
    Ror,               // (place), through the carry
    Rol2,              // (place), without the carry
    Ror2,              // (place), without the carry
    SetLsb,            // (place, ubyte)
    SetMsb,            // (place, ubyte): the highest byte
    Swap,              // (place, place) of one size
    Call,              // (address) -> uword
    CallFar,           // (ubyte bank, address, uword) -> uword
    CallFar2,          // (ubyte bank, address, ubyte a, ubyte x, ubyte y, bool carry) -> uword
    SaveRegisters,     // rsave
    RestoreRegisters,  // rrestore

    // The checker inserts these. The two checks do nothing unless Settings::checks.
    CompareText,  // (address, address) -> byte: negative, zero or positive
    Length,       // (Slice) -> uword
    Keep,         // (scalar Variable, value): stores the value -> the value
    Bounded,      // (index, uword count) -> the index, which must be below the count
    Fitting,      // (count, first, length), all uwords -> the count; first + count must not pass the length

    Assert,       // (bool); only present if Settings::asserts
    AssertEqual,  // (actual, expected) of one scalar type; likewise
};

enum class ExpressionKind : uint8_t {
    Error,     // stands for something that was reported as wrong; a program with one is never lowered
    Integer,   // `integer`, within the range of `type`: also a bool, an address or a distinct type
    Real,      // `real`
    Compound,  // a struct, or an array that is a field: an operand for each field or element, or none for all zeros

    // Places: they can be read, assigned to and have their address taken.
    Variable,  // `symbol`. Literal strings and arrays, struct instances and memory blocks are variables too
    Element,   // operands[0] [ operands[1] ]: anything of an Array or Slice type, and an unsigned index
    Field,     // field number `integer` of the struct operands[0], which is no Indirect; a place if that is one
    Indirect,  // the memory at operands[0] + `integer`, plus operands[1] * `stride` if there is such an index. The
               // index has any integer type. operands[0] has a Pointer type only if the program's pointer is typed

    AddressOf,      // of the place operands[0]; of a Slice, the caller's array. For a split array or its element, the
                    // low bytes, or the high ones if `op` is MsbAddress
    SymbolAddress,  // of `symbol`: a sub, a label or a block
    Slice,          // the array operands[0] with its length; or operands[2] of its elements from number operands[1] on,
    // both unsigned. An operands[0] of a Pointer type is the first element's address. As the argument for an array
    // parameter it is Packed and has an address, or is a whole Split array
    Convert,   // scalar operands[0] to scalar `type`; widening goes by the operand's sign
    Unary,     // Negate, Invert or Not
    Binary,    // `op`. Both operands have one size and sign, but for a shift's count, which is a ubyte. Pointer
               // arithmetic is already scaled. And and Or short-circuit. Never In or NotIn. Equal and NotEqual
               // also take structs, and like InArray compare field by field, calling each `equality` that they meet
    InArray,   // is operands[0], of the element type, in the Array place or Slice operands[1]?
    InList,    // does operands[0] equal one of the constants operands[1...]?
    InRange,   // does operands[0] lie between operands[1] and operands[2]? The former is the lower bound,
               // or the upper if `isReversed`
    If,        // operands[0] ? operands[1] : operands[2]
    FlagTest,  // the status flag `flag`, as `if_cs` and its kin test it
    Call,      // `symbol` is a Sub, or a Label. If `isReversed`, the operands are evaluated in order, but passed
               // last to first: `a > b` calls the case for `b < a`
    Builtin,   // `builtin` ( operands )
    Previous,  // in the value of `a += b`: what the target held
    Result,    // result number `integer`, from 0, of the enclosing statement's `source`; or ForEach's element
};

// How loosely a constant is tied to its type. All but `No` count as literals: beside another operand or argument, they
// may take that one's type. With `ubyte n = 200`, `n * 2` is a ubyte and wraps, while `n * $0002` is a uword.
enum class Literal : uint8_t {
    No,       // the type is its own: a cast, a character, an enum member, a constant with a declared type
    Plain,    // `2`, `len(a)` or `sizeof(x)`
    Wide,     // `$0002`, with more digits than a byte has: never narrower than a word
    Untyped,  // `const N = 2`: it and what is calculated from it always have the smallest type that holds the value
};

// One struct serves every kind. The comment on each ExpressionKind says which fields it uses.
struct Expression {
    ExpressionKind kind = ExpressionKind::Error;
    Operator op = Operator::None;
    Builtin builtin = Builtin::Abs;
    Flag flag = Flag::CarrySet;
    Literal literal = Literal::No;
    bool isReversed = false;

    // The value converts without a cast to both the signed and the unsigned type of its width. With `word w`, `w & 15`
    // and `w * w` have the type uword, and may still be assigned to a word.
    bool hasEitherSign = false;

    // A use of a `const long`. As in Prog8 it calculates like an Untyped literal, so `type` may be narrower; but it is
    // a long wherever its own type is asked for, as by `var` and `msb`.
    bool isDeclaredLong = false;

    // A negative literal that stands for 2^31 or more, as `$edb88320` and `1 << 31` do. By itself it is a long, and
    // beside a ulong, or where one is expected, it is that number.
    bool isAlsoUlong = false;

    // An if-expression whose arms are all literals, or what has become of one. A case of `literal` accepts it.
    bool choosesLiteral = false;

    uint32_t stride = 0;
    Span span;
    const Type* type = nullptr;
    int64_t integer = 0;
    double real = 0;
    Symbol* symbol = nullptr;
    const Type* memberOf = nullptr;      // of an enum's member or a choice of members, which are integers: that enum
    const Symbol* readOnlyAs = nullptr;  // of a place: the `const ref` by which the source reaches it
    const Symbol* reference = nullptr;   // likewise, the `ref` of either kind
    const OpenValue* open = nullptr;     // null in a finished tree: see sema/expressions/open_values.hpp
    Expressions operands;

    bool is(ExpressionKind which) const { return kind == which; }
    bool isError() const { return type->isError(); }
    bool isConstant() const { return kind == ExpressionKind::Integer || kind == ExpressionKind::Real; }
    bool isPlace() const {
        if (kind == ExpressionKind::Field || kind == ExpressionKind::Element)
            return operands[0]->isPlace() || operands[0]->is(ExpressionKind::Slice);
        return kind == ExpressionKind::Variable || kind == ExpressionKind::Indirect;
    }
};

// Whether the value is known once the program is laid out, so that it can be data in the image: a constant; or an
// address, perhaps converted, plus or minus a constant, or the Msb of that. `msb(&table + 2)` is static.
bool isStatic(const Expression& expression);

// Whether the address of a place is static: that of `table[2]` is, and that of `table[i]` is not.
bool hasStaticAddress(const Expression& place);

// What is left of a place without its fields, indexes and slices: `actors` for `actors[i].at.x`.
const Expression& rootOf(const Expression& place);

// False for an array with the layout Fields, and for any part of one.
bool hasAddress(const Expression& place);

// Each kind has the struct of its name below.
enum class StatementKind : uint8_t {
    Assignment,
    Unpack,
    Evaluate,
    If,
    While,
    DoUntil,
    Repeat,
    Unroll,
    ForRange,
    ForEach,
    When,
    On,
    Goto,
    Return,
    Break,     // a bare Statement
    Continue,  // a bare Statement
    Defer,
    Declaration,
    Assembly,
    Include,
    Align,
    JumpTable,
    Breakpoint,  // a bare Statement
};

struct Statement {
    explicit Statement(StatementKind which) : kind(which) {}

    StatementKind kind;
    Span span;

    template <typename Node>
    const Node& as() const {
        return static_cast<const Node&>(*this);
    }
};

using Statements = std::vector<const Statement*>;

template <StatementKind kKind>
struct StatementOf : Statement {
    StatementOf() : Statement(kKind) {}
};

// `a = e`, `a += e`, and a local's initial value. The target's address is evaluated first, and once. With a Struct
// type, all of `value` is evaluated before any of it is stored.
struct Assignment : StatementOf<StatementKind::Assignment> {
    const Expression* target = nullptr;
    const Expression* value = nullptr;
};

// `a, void, b = f()` and `a = b = e`: evaluates the targets' addresses, then `source` once, then stores each value,
// which is built on a Result. Skipped results have no entry.
struct Unpack : StatementOf<StatementKind::Unpack> {
    Expressions targets;
    const Expression* source = nullptr;
    Expressions values;
};

// `f(x)` or `void f(x)` as a statement. Any results are dropped.
struct Evaluate : StatementOf<StatementKind::Evaluate> {
    const Expression* expression = nullptr;
};

struct If : StatementOf<StatementKind::If> {
    const Expression* condition = nullptr;
    Statements body;
    Statements otherwise;
};

struct While : StatementOf<StatementKind::While> {
    const Expression* condition = nullptr;
    Statements body;
    Statements step;  // after the body, and where `continue` goes; a `for` over a linked list has one
};

struct DoUntil : StatementOf<StatementKind::DoUntil> {
    Statements body;
    const Expression* condition = nullptr;
};

struct Repeat : StatementOf<StatementKind::Repeat> {
    const Expression* count = nullptr;  // of any integer type, taken as unsigned; null repeats for ever
    Statements body;
};

// `unroll 4 { ... }`. The body is checked and held once; lowering makes the copies.
struct Unroll : StatementOf<StatementKind::Unroll> {
    uint32_t count = 0;
    Statements body;
};

// `for i in first to last step s`. Both ends are included, and `downto` is a step of -1.
struct ForRange : StatementOf<StatementKind::ForRange> {
    const Expression* variable = nullptr;
    const Expression* first = nullptr;  // both have the variable's type
    const Expression* last = nullptr;
    const Expression* step = nullptr;  // a long Integer that is not 0, or else a run-time value of any integer type
    Statements body;
};

// `for x in array`, and with `step -1` from the last element to the first.
struct ForEach : StatementOf<StatementKind::ForEach> {
    const Expression* variable = nullptr;
    const Expression* array = nullptr;  // an Array place or a Slice variable; a string ends at its terminator
    const Expression* value = nullptr;  // what the variable gets, built on a Result that is the element
    bool isReversed = false;
    Statements body;
};

// `when value { 1, 5 to 7 -> ...  else -> ... }`. A range is listed value by value.
struct When : StatementOf<StatementKind::When> {
    struct Choice {
        std::vector<int64_t> values;  // none occurs twice in the statement
        Statements body;
    };
    const Expression* value = nullptr;
    std::vector<Choice> choices;
    Statements otherwise;
};

// `on index goto (a, b) else ...`, or the same with `call`. An index past the targets runs `otherwise`.
struct On : StatementOf<StatementKind::On> {
    bool isCall = false;
    const Expression* index = nullptr;  // a ubyte
    std::vector<Symbol*> targets;       // subs and labels
    Statements otherwise;
};

struct Goto : StatementOf<StatementKind::Goto> {
    Symbol* target = nullptr;             // a sub or a label,
    const Expression* address = nullptr;  // or else this
};

struct Return : StatementOf<StatementKind::Return> {
    const Expression* source = nullptr;  // in `return f()` with several results; the values are then built on Results
    Expressions values;
};

// `defer STATEMENT`: once this has been reached, the body runs when the sub is left.
struct Defer : StatementOf<StatementKind::Defer> {
    Statements body;
};

// Where a label stands; among a block's items, also where a sub or a variable stands.
struct Declaration : StatementOf<StatementKind::Declaration> {
    Symbol* symbol = nullptr;
};

// `%asm {{ }}`, still unread.
struct Assembly : StatementOf<StatementKind::Assembly> {
    Span text;  // between the braces
};

// %asminclude, %asmbinary and %tiles. The file has not been looked for.
struct Include : StatementOf<StatementKind::Include> {
    enum class Format : uint8_t { Assembly, Binary, Tiles };
    Format format = Format::Assembly;
    std::string path;
    uint32_t offset = 0;  // Binary: the first byte to take
    int64_t length = -1;  // Binary: how many; -1 takes the rest
};

// `%align 256`: what follows starts at a multiple of `interval` bytes.
struct Align : StatementOf<StatementKind::Align> {
    uint32_t interval = 0;
};

// `%jmptable (a, b)`: a jump instruction for each target, by which other programs enter a library.
struct JumpTable : StatementOf<StatementKind::JumpTable> {
    std::vector<Symbol*> targets;
};

}  // namespace poly8::sema
