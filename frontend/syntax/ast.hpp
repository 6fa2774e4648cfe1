// The program as it was written: no name is resolved and no type is known. Nodes live in an arena and their
// text points into Sources. The checker only reads them, and builds a typed program of its own.
//
// A node may be shared, since the specializer's copy of a generic keeps every part that names no type variable. So
// nothing that is learnt about a node may be stored in it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.hpp"

namespace poly8::ast {

// In levels of statements and expressions together. A deeper tree is an error, so that later stages may recurse over
// any tree without a check of their own. Each operator of a chain and each `else if` is a level.
constexpr int kMaxNesting = 1000;

struct Identifier {
    std::string_view text;  // `Colour::RED` is one identifier
    Span span;
};

using Path = std::vector<Identifier>;  // a.b.c

struct Expression;
using Expressions = std::vector<Expression*>;

// ---- Types

enum class BaseType : uint8_t {
    Bool,
    Ubyte,
    Byte,
    Uword,
    Word,
    Long,
    Float,
    Str,
    Pointer,      // the untyped `pointer`; `^^ubyte` is Ubyte with a `pointerDepth`
    Named,        // a struct, a distinct type, an enum, `ulong`, an entry of generic(...), or an alias of one
    Sub,          // `sub(arguments) -> result`, the type of a sub parameter
    Value,        // a generic's argument that can be no type: `value` is a literal, or stands in parentheses
    Substituted,  // what the specializer's cloner puts in place of a type variable
};

// Nothing, `ref` and `const ref`.
enum class Passing : uint8_t { Value, Reference, ConstReference };

// `^^gfx.Pair<ubyte, word>[4]`: a base, pointers to it, and then an array of those.
struct TypeName {
    BaseType base = BaseType::Named;
    Passing passing = Passing::Value;  // of a parameter, also one in a Sub type, and of a local `ref`
    bool isArrayParameter = false;     // the cloner's mark on `T[]` in a sub that is nested in T's generic
    uint32_t pointerDepth = 0;         // one for each `^^` before it or `*` after it
    uint32_t substitute = 0;           // Substituted: the checker's number for the type
    Span span;
    Path name;                         // Named
    std::vector<TypeName*> arguments;  // Pair<ubyte, word>
    Expressions dimensions;            // one for each pair of brackets; null for `[]`
    TypeName* result = nullptr;        // Sub, if it has one
    Expression* value = nullptr;       // Value
};

// ---- Expressions

enum class Operator : uint8_t {
    None,  // of a plain assignment
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitXor,
    BitOr,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    In,
    NotIn,
    And,
    Or,
    Xor,

    // Prefixes.
    Plus,
    Negate,
    Invert,  // ~
    Not,
    Address,       // &x, which is an untyped address
    TypedAddress,  // &&x, a pointer to the type of x
    LsbAddress,    // &<x, where the low bytes of a split array start
    MsbAddress,    // &>x, where its high bytes start
};

// The state of a CPU's flag that a condition tests. In this order:
// if_cs, if_cc, if_vs, if_vc, if_z or if_eq, if_nz or if_ne, if_neg or if_mi, if_pos or if_pl
enum class Flag : uint8_t { CarrySet, CarryClear, OverflowSet, OverflowClear, Zero, NotZero, Negative, Positive };

// Beside each kind are the fields of Expression that it uses.
enum class ExpressionKind : uint8_t {
    Error,          // already reported
    Integer,        // `integer`, 0 to $ffffffff; `text` is its spelling, with any `$` or `%`
    Float,          // `real`
    Boolean,        // `integer`, 0 or 1
    Character,      // `characters`, exactly one; `text` is the encoding prefix, or empty
    String,         // `characters`; `text` is the encoding prefix, or empty
    Name,           // `text`: one identifier
    Member,         // operands[0] . `text`; a dotted name is a chain of these
    Dereference,    // operands[0]^^
    Index,          // operands[0] [ operands[1] ]; two dimensions are two of these
    Memory,         // @( operands[0] )
    Prefix,         // `op` operands[0]; a negative number is Negate of a literal
    Binary,         // operands[0] `op` operands[1]
    Cast,           // operands[0] as types[0]
    Call,           // operands[0] < types > ( operands[1...] ); builtins, `sizeof` and `swap` too
    Range,          // operands[0] to operands[1], and `step` operands[2] if there is one
    RangeDown,      // the same with `downto`
    Array,          // [ operands ]
    Comprehension,  // [ operands[0] for `text` in operands[1] ]
    StructLiteral,  // types[0] : [ operands ]; if `integer` is 1, the one operand is a Comprehension of them
    If,             // if operands[0] then operands[1] else operands[2]
    FlagTest,       // `flag`: the condition of `if_cs` and its kin, as a statement or an expression
    Type,           // types[0]: an argument of `sizeof` that cannot be an expression, or `Pair<A, B>` before `.field`
    Void,           // the word `void` as an assignment's target
};

// `\xHH` is a byte that no encoding translates. In `characters` it is kRawByte + HH, just past the end of Unicode, and
// everything else there is a code point.
constexpr char32_t kRawByte = 0x110000;

// One struct serves for all kinds, so that a walk over the tree needs only `operands` and `types`.
//
// Whatever has the form `name<TYPE, ...>(` is built as a Call with types. If the name turns out to be no generic, the
// checker reads `f(a < b, c > (d))` as two comparisons.
struct Expression {
    ExpressionKind kind = ExpressionKind::Error;
    Operator op = Operator::None;
    Flag flag = Flag::CarrySet;
    bool parenthesized = false;  // parentheses leave no node, and `span` takes them in
    int height = 1;              // of the tree below, which kMaxNesting bounds
    Span span;
    std::string_view text;
    int64_t integer = 0;
    double real = 0;
    std::u32string characters;
    Expressions operands;
    std::vector<TypeName*> types;
};

// ---- Statements and declarations

enum class StatementKind : uint8_t {
    Assignment,
    CallStatement,
    If,
    While,
    DoUntil,
    Repeat,
    Unroll,
    For,
    When,
    On,
    Goto,
    Return,
    Break,     // a bare Statement
    Continue,  // a bare Statement
    Defer,
    Group,
    Label,
    Assembly,
    Directive,
    Conditional,
    Variables,
    Reference,
    Alias,
    Enum,
    Struct,
    DistinctType,
    Sub,
    Block,
};

enum class Visibility : uint8_t { Unmarked, Private, Public };

// Each kind but two has a struct of the same name below, which `as` gives once `kind` has been tested.
struct Statement {
    explicit Statement(StatementKind which) : kind(which) {}

    StatementKind kind;
    Visibility visibility = Visibility::Unmarked;  // of a declaration
    Span span;

    template <typename Node>
    const Node& as() const {
        return static_cast<const Node&>(*this);
    }
};

// Braces around a body leave no node.
using Statements = std::vector<Statement*>;

template <StatementKind kKind>
struct StatementOf : Statement {
    StatementOf() : Statement(kKind) {}
};

// `a = e`, `a += e`, `a, void = f()`, `a, b = 1, 2` and `a = b = e`. `a++` is `a += 1`.
struct Assignment : StatementOf<StatementKind::Assignment> {
    Operator op = Operator::None;
    bool chained = false;  // the targets are joined by `=`, not by commas
    Expressions targets;
    Expressions values;
};

struct CallStatement : StatementOf<StatementKind::CallStatement> {
    bool isVoid = false;  // `void f()` discards the results
    Expression* call = nullptr;
};

struct If : StatementOf<StatementKind::If> {
    Expression* condition = nullptr;
    Statements body;
    Statements otherwise;
};

struct While : StatementOf<StatementKind::While> {
    Expression* condition = nullptr;
    Statements body;
};

struct DoUntil : StatementOf<StatementKind::DoUntil> {
    Statements body;
    Expression* condition = nullptr;
};

struct Repeat : StatementOf<StatementKind::Repeat> {
    Expression* count = nullptr;  // null repeats for ever
    Statements body;
};

// `unroll 4 { ... }` copies its body at compile time.
struct Unroll : StatementOf<StatementKind::Unroll> {
    Expression* count = nullptr;
    Statements body;
};

// `for ubyte i in 0 to 9 { ... }`
struct For : StatementOf<StatementKind::For> {
    Passing passing = Passing::Value;
    TypeName* type = nullptr;        // if one is written
    Expression* variable = nullptr;  // a name, perhaps dotted
    Expression* over = nullptr;
    Expression* step = nullptr;  // after an array, a string or a list; a range holds its own
    Statements body;
};

// `when value { 1, 2 -> ...  else -> ... }`
struct When : StatementOf<StatementKind::When> {
    struct Choice {
        Span span;
        Expressions values;  // none for `else`
        Statements body;
    };
    Expression* value = nullptr;
    std::vector<Choice> choices;
};

// `on index goto (first, second) else ...`, or the same with `call`.
struct On : StatementOf<StatementKind::On> {
    bool isCall = false;
    Expression* index = nullptr;
    Expressions targets;
    Statements otherwise;
};

struct Goto : StatementOf<StatementKind::Goto> {
    Expression* target = nullptr;
};

struct Return : StatementOf<StatementKind::Return> {
    Expressions values;
};

// The body runs when the sub is left.
struct Defer : StatementOf<StatementKind::Defer> {
    Statements body;
};

// Braces that stand alone.
struct Group : StatementOf<StatementKind::Group> {
    Statements body;
};

struct Label : StatementOf<StatementKind::Label> {
    Identifier name;
};

// %asm {{ }}, and %ir {{ }}, which the checker refuses.
struct Assembly : StatementOf<StatementKind::Assembly> {
    bool isIr = false;
    Span text;  // between the braces
};

// Every other directive, `%import`, `%jmptable (...)` and `%tiles` included. Words are Name or Member expressions.
struct Directive : StatementOf<StatementKind::Directive> {
    Identifier name;  // without `%`, and without the `!` of `%breakpoint!`
    Expressions arguments;
};

// `%if condition { ... } else { ... }`. In `else %if`, `otherwise` holds one more of these.
struct Conditional : StatementOf<StatementKind::Conditional> {
    Expression* condition = nullptr;
    Statements body;
    Statements otherwise;
};

enum class Storage : uint8_t { Variable, Constant, Mapped };  // nothing, `const`, or `&` for a fixed address

// `@holds(count * 2)`, after the name of a parameter or a field, says how much storage a pointer leads to
// (docs/storage.md).
struct ExtentTag {
    Identifier name;  // without `@`
    Expression* amount = nullptr;
};

// `ubyte @zp a, b = 1, 2`. Also a line of a struct's fields.
struct Variables : StatementOf<StatementKind::Variables> {
    Storage storage = Storage::Variable;
    TypeName* type = nullptr;      // null for `var` and for a `const` without a type
    std::vector<Identifier> tags;  // without `@`
    std::vector<Identifier> names;
    Expressions values;
    std::vector<ExtentTag> extents;  // of fields
};

// `ref Actor boss = actors[i]`
struct Reference : StatementOf<StatementKind::Reference> {
    TypeName* type = nullptr;
    Identifier name;
    Expression* place = nullptr;
};

// `alias print = txt.print`
struct Alias : StatementOf<StatementKind::Alias> {
    Identifier name;
    Path target;
};

struct Enum : StatementOf<StatementKind::Enum> {
    struct Member {
        Identifier name;
        Expression* value = nullptr;  // if one is written
    };
    Identifier name;
    std::vector<Member> members;
};

struct Struct : StatementOf<StatementKind::Struct> {
    Identifier name;
    std::vector<Identifier> typeVariables;
    std::vector<TypeName*> valueTypes;  // for each of those: the `ubyte` of `ubyte N`, or null if it is a type
    std::vector<Variables*> fields;
};

// type fixed = word
struct DistinctType : StatementOf<StatementKind::DistinctType> {
    Identifier name;
    TypeName* base = nullptr;
    bool isAlias = false;  // the cloner's form of `alias Number = T`, which makes no new type
};

// `sub`, `asmsub`, `extsub`, `overload` and `case`. A generic is a Plain sub, or a Case, with type variables.
enum class SubKind : uint8_t { Plain, Asm, External, Overload, Case };

// A parameter, or a result, which has no name.
struct Parameter {
    TypeName* type = nullptr;
    Identifier name;
    std::vector<Identifier> tags;  // without `@`: a register such as `AY`, `R0`, `Pc` or `D0`, or `zp` and its kin
    std::vector<ExtentTag> extents;
};

// show(T), in `requires(...)`
struct Requirement {
    Span span;
    Path overload;
    TypeName* type = nullptr;
};

struct Sub : StatementOf<StatementKind::Sub> {
    SubKind subKind = SubKind::Plain;
    bool isInline = false;
    bool isReentrant = false;
    Identifier name;               // for a case, the last part of `overload`, or the operator as written
    Path overload;                 // Case: what it implements; empty for an operator
    Operator op = Operator::None;  // Case: the operator, always in its binary form
    std::vector<Parameter> parameters;
    std::vector<Parameter> results;
    std::vector<Identifier> typeVariables;
    std::vector<TypeName*> valueTypes;  // for each of those: the `ubyte` of `ubyte N`, or null if it is a type
    std::vector<Identifier> defaults;   // for each type variable, the T of `R = T`, or no text
    std::vector<Requirement> requirements;
    std::vector<Identifier> clobbers;  // registers
    Expression* address = nullptr;     // External
    Expression* bank = nullptr;        // External, if `@bank` is written
    Statements body;
    Span unparsedBody;  // valid while a library sub's body waits for BodyParser
};

// `main { ... }`, or `tables $c000 { ... }`: a namespace at the top of a module.
struct Block : StatementOf<StatementKind::Block> {
    Identifier name;
    Expression* address = nullptr;  // if one is written
    Statements body;
};

struct Module {
    std::string name;
    FileId file = FileId::None;
    bool isLibrary = false;
    Statements items;         // blocks and directives. Outside subs, the loader has put each `%if`'s arm in its place
    Statements untaken;       // what stood in the other arms
    bool callsSlice = false;  // it is the user's and has the plain name `slice`, if only in an alias or a declaration
};

// A program calls few of the library's subs, so their bodies are skipped at first. This parses one when it is needed.
class BodyParser {
public:
    virtual ~BodyParser() = default;

    // Fills `body` and clears `unparsedBody`.
    virtual void parseBody(Sub& sub) = 0;
};

struct Program {
    std::vector<Module*> modules;  // the main module first, then each other one in the order of its first import
    BodyParser* bodies = nullptr;
    std::vector<std::string> definitions;  // NAME=VALUE for each -D, which `setting` reads
};

}  // namespace poly8::ast
