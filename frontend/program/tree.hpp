// Checked expressions and statements. Every name is resolved, every conversion is written out and every constant
// expression is folded. Operands are evaluated in their order here.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frontend/program/types.hpp"
#include "frontend/syntax/ast.hpp"

namespace poly8::sema {

using ast::Flag;
using ast::Operator;

struct Expression;
struct OpenValue;
using Expressions = std::vector<const Expression*>;

// `len`, `sizeof` and `offsetof` become constants, `lsb` and `lsw` a Convert, `memory` an AddressOf, and the `peek`
// and `poke` families an Indirect. In the rest, operands that are combined have one type.
enum class Builtin : uint8_t {
    Abs,               // (x): unsigned for a byte or a word
    Sign,              // (x) -> byte
    Sqrt,              // (ubyte or uword) -> ubyte, (long) -> uword, (float) -> float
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
    Compare,           // (a, b): sets the flags
    Pokemon,           // (address, ubyte) -> the byte that was there
    Rol,               // (place), through the carry
    Ror,               // (place), through the carry
    Rol2,              // (place)
    Ror2,              // (place)
    SetLsb,            // (place, ubyte)
    SetMsb,            // (place, ubyte): the highest byte
    Swap,              // (place, place) of one size
    Call,              // (address) -> uword
    CallFar,           // (ubyte bank, address, uword) -> uword
    CallFar2,          // (ubyte bank, address, ubyte a, ubyte x, ubyte y, bool carry) -> uword
    SaveRegisters,     // rsave
    RestoreRegisters,  // rrestore
    CompareText,       // (address, address) -> byte: negative, zero or positive
    Length,            // (Slice) -> uword
    Bounded,           // (index, a constant count): the index, checked; only present if Settings::checks
    Assert,            // (bool); only present if Settings::asserts
    AssertEqual,       // (actual, expected) of one scalar type; likewise
};

enum class ExpressionKind : uint8_t {
    Error,
    Integer,  // `integer`, within the range of `type`: also a bool, an address or a distinct type
    Real,     // `real`

    // Places: they can be read, assigned to and have their address taken.
    Variable,  // `symbol`. Literal strings and arrays, struct instances and memory blocks are variables too
    Element,   // operands[0] [ operands[1] ]: an Array place or a Slice variable, and an unsigned index
    Indirect,  // the memory at operands[0] + `integer`, plus operands[1] * `stride` if there is such an index. The
               // index has any integer type. operands[0] has a Pointer type only if the program's pointer is typed

    AddressOf,      // of the place operands[0]; of a Slice, the caller's array. For a split array or its element, the
                    // low bytes, or the high ones if `op` is MsbAddress
    SymbolAddress,  // of `symbol`: a sub, a label or a block
    Slice,          // the Array place operands[0], as the argument for an array parameter
    Convert,        // scalar operands[0] to scalar `type`; widening goes by the operand's sign
    Unary,          // Negate, Invert or Not
    Binary,         // `op`. Both operands have one size and sign, but for a shift's count, which is a ubyte. Pointer
                    // arithmetic is already scaled. And and Or short-circuit. Never In or NotIn
    InArray,        // is operands[0], of the element type, in the Array place or Slice operands[1]?
    InList,         // does operands[0] equal one of the constants operands[1...]?
    InRange,        // does operands[0] lie between operands[1] and operands[2]? The former is the lower bound,
                    // or the upper if `isReversed`
    If,             // operands[0] ? operands[1] : operands[2]
    FlagTest,       // `flag`
    Call,           // `symbol` is a Sub, or a Label. If `isReversed`, the operands are evaluated in order, but passed
                    // last to first: `a > b` calls the case for `b < a`
    Builtin,        // `builtin` ( operands )
    Previous,       // in the value of `a += b`: what the target held
    Result,         // value number `integer` of the enclosing statement's `source`, or ForEach's element
};

// How loosely a constant is tied to its type. Type inference lets every literal take another argument's type.
enum class Literal : uint8_t {
    No,       // a cast, a character, an enum member, a constant with a declared type
    Plain,    // a number, `len` or `sizeof`
    Wide,     // `$00ff`: never narrower than a word
    Untyped,  // a constant without a declared type: always has the smallest type that holds it
};

struct Expression {
    ExpressionKind kind = ExpressionKind::Error;
    Operator op = Operator::None;
    Builtin builtin = Builtin::Abs;
    Flag flag = Flag::CarrySet;
    Literal literal = Literal::No;
    bool isReversed = false;
    bool hasEitherSign = false;   // converts to both types of its width, as `w & 15` and `w * w` do
    bool isDeclaredLong = false;  // a `const long`, which calculates like an Untyped literal, as in Prog8
    uint32_t stride = 0;
    Span span;
    const Type* type = nullptr;
    int64_t integer = 0;
    double real = 0;
    Symbol* symbol = nullptr;
    const OpenValue* open = nullptr;  // only while it is being checked: see open_values.hpp
    Expressions operands;

    bool is(ExpressionKind which) const { return kind == which; }
    bool isError() const { return type->isError(); }
    bool isConstant() const { return kind == ExpressionKind::Integer || kind == ExpressionKind::Real; }
    bool isPlace() const { return kind >= ExpressionKind::Variable && kind <= ExpressionKind::Indirect; }
};

// Whether the value is known once the program is laid out: a constant; or an address, perhaps converted, plus or
// minus a constant, or the Msb of that.
bool isStatic(const Expression& expression);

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

// The target's address is evaluated first, and once. With a Struct type, `value` is a place whose bytes are copied.
// A local's initial value is an Assignment too.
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

// Any results are dropped.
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

struct Unroll : StatementOf<StatementKind::Unroll> {
    uint32_t count = 0;
    Statements body;
};

struct ForRange : StatementOf<StatementKind::ForRange> {
    const Expression* variable = nullptr;
    const Expression* first = nullptr;  // both have the variable's type
    const Expression* last = nullptr;
    const Expression* step = nullptr;  // a long Integer that is not 0, or else a run-time value of any integer type
    Statements body;
};

struct ForEach : StatementOf<StatementKind::ForEach> {
    const Expression* variable = nullptr;
    const Expression* array = nullptr;  // an Array place or a Slice variable; a string ends at its terminator
    const Expression* value = nullptr;  // what the variable gets, built on a Result that is the element
    bool isReversed = false;
    Statements body;
};

struct When : StatementOf<StatementKind::When> {
    struct Choice {
        std::vector<int64_t> values;  // none occurs twice in the statement
        Statements body;
    };
    const Expression* value = nullptr;
    std::vector<Choice> choices;
    Statements otherwise;
};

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

struct Defer : StatementOf<StatementKind::Defer> {
    Statements body;
};

// Where a label stands; among a block's items, also where a sub or a variable stands.
struct Declaration : StatementOf<StatementKind::Declaration> {
    Symbol* symbol = nullptr;
};

struct Assembly : StatementOf<StatementKind::Assembly> {
    Span text;
};

// %asminclude, %asmbinary and %tiles. The file has not been looked for.
struct Include : StatementOf<StatementKind::Include> {
    enum class Format : uint8_t { Assembly, Binary, Tiles };
    Format format = Format::Assembly;
    std::string path;
    uint32_t offset = 0;
    int64_t length = -1;  // -1 takes the rest
};

struct Align : StatementOf<StatementKind::Align> {
    uint32_t interval = 0;
};

struct JumpTable : StatementOf<StatementKind::JumpTable> {
    std::vector<Symbol*> targets;
};

}  // namespace poly8::sema
