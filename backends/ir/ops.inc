// Every IR operation, once. The enum Op, the table kOps and the text form all come from these rows, and function.hpp
// explains the traits. Passes class operations by trait, never by their order here.
//
// Operands of arithmetic have the result's type unless a comment says otherwise, and integer arithmetic wraps. A bool
// is an I8 that holds 0 or 1. Names in backquotes are fields of the Instruction.
// clang-format off
// name          text       operands  traits

// These two stand in no block, and a function has one value for each distinct constant or address.
OP(Const,        "const",       0,    Pure | Floating)  // `immediate`, zero-extended; a Float has the machine's format
OP(Address,      "address",     0,    Pure | Floating)  // of `symbol`, plus `immediate`; pointer-sized

OP(Param,        "param",       0,    Pure)            // parameter number `immediate`; these open the entry block
OP(Phi,          "phi",         kAny, Pure)            // one operand for each predecessor; these open a block

// Division never traps. There are no unary operations: ~x is x ^ ones, `not b` is b ^ 1, and -x is 0 - x.
OP(Add,          "add",         2,    Pure | Arithmetic | Commutes)
OP(Sub,          "sub",         2,    Pure | Arithmetic)
OP(Mul,          "mul",         2,    Pure | Arithmetic | MultipliesOrDivides | Commutes)
OP(UDiv,         "udiv",        2,    Pure | Arithmetic | MultipliesOrDivides)  // by zero gives all ones
OP(SDiv,         "sdiv",        2,    Pure | Arithmetic | MultipliesOrDivides)  // towards zero; by zero, any value
OP(URem,         "urem",        2,    Pure | Arithmetic | MultipliesOrDivides)  // by zero, any value
OP(SRem,         "srem",        2,    Pure | Arithmetic | MultipliesOrDivides)  // dividend's sign; by zero, any value
OP(And,          "and",         2,    Pure | Arithmetic | Commutes)
OP(Or,           "or",          2,    Pure | Arithmetic | Commutes)
OP(Xor,          "xor",         2,    Pure | Arithmetic | Commutes)

// The count is an I8 and is not masked: a count of the width or more shifts every bit out.
OP(Shl,          "shl",         2,    Pure | Arithmetic | Shifts)
OP(LShr,         "lshr",        2,    Pure | Arithmetic | Shifts)
OP(AShr,         "ashr",        2,    Pure | Arithmetic | Shifts)

// Each takes two integers of one type, and gives a bool. For > and >=, the operands are exchanged.
OP(Eq,           "eq",          2,    Pure | Compares | Commutes)
OP(Ne,           "ne",          2,    Pure | Compares | Commutes)
OP(ULt,          "ult",         2,    Pure | Compares)
OP(ULe,          "ule",         2,    Pure | Compares)
OP(SLt,          "slt",         2,    Pure | Compares)
OP(SLe,          "sle",         2,    Pure | Compares)

// Changes of width.
OP(ZExt,         "zext",        1,    Pure | Resizes)
OP(SExt,         "sext",        1,    Pure | Resizes)
OP(Trunc,        "trunc",       1,    Pure | Resizes)  // the low bits
OP(High,         "high",        1,    Pure | Resizes)  // the upper half: I16 to I8, or I32 to I16
OP(Concat,       "concat",      2,    Pure | Resizes)  // (low half, high half)

// Only for the VM: on other CPUs, lowering calls the library. The comparisons give a bool.
OP(FAdd,         "fadd",        2,    Pure | OnFloats | Commutes)
OP(FSub,         "fsub",        2,    Pure | OnFloats)
OP(FMul,         "fmul",        2,    Pure | OnFloats | Commutes)
OP(FDiv,         "fdiv",        2,    Pure | OnFloats)
OP(FNeg,         "fneg",        1,    Pure | OnFloats)
OP(FEq,          "feq",         2,    Pure | OnFloats | ComparesFloats | Commutes)
OP(FLt,          "flt",         2,    Pure | OnFloats | ComparesFloats)
OP(FLe,          "fle",         2,    Pure | OnFloats | ComparesFloats)
OP(IntToFloat,   "itof",        1,    Pure | OnFloats)  // from a signed I32
OP(FloatToInt,   "ftoi",        1,    Pure | OnFloats)  // to an I32, towards zero, wrapping

// The address is symbol + immediate + base + zext(index), wrapping at the pointer's width. `base` is
// pointer-sized, `index` is an integer no wider, and either is the constant 0 where it is not needed.
// An access that names a symbol stays inside that symbol.
OP(Load,         "load",        2,    ReadsMemory)     // (base, index)
OP(Store,        "store",       3,    WritesMemory)    // (base, index, value)
OP(Push,         "push",        1,    Ordered)         // on the CPU's stack, for Prog8's push and pop builtins
OP(Pop,          "pop",         0,    Ordered)

// These three have the type Void. Their Result and Flag instructions follow them at once, in any order.
OP(Call,         "call",        kAny, Calls)           // of the function `symbol`; the operands are the arguments
OP(CallIndirect, "callind",     kAny, Calls)           // (address, arguments...) under Module::signatures[immediate]
OP(Asm,          "asm",         0,    Calls)           // Module::assembly[immediate]; only in pinned functions
OP(Result,       "result",      1,    Pure)            // result number `immediate` of the call
OP(Flag,         "flag",        1,    Pure)            // a bool: the CPU flag Location(immediate) after the call

// Each block ends in one of these. The targets are Block::successors.
OP(Jump,         "jump",        0,    Terminates)
OP(Branch,       "branch",      1,    Terminates)      // to successor 0 if the I8 is not 0, else to successor 1
OP(Switch,       "switch",      kAny, Terminates)      // (value, constants...): operand i picks successor i, else 0
OP(Return,       "return",      kAny, Terminates)
OP(Goto,         "goto",        1,    Terminates)      // leaves for any address, pushing nothing: a tail call
OP(Trap,         "trap",        kAny, Terminates)      // VM only: stops for TrapKind(immediate), showing the operands
OP(Unreachable,  "unreachable", 0,    Terminates)
    // clang-format on
