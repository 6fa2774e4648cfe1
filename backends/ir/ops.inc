// Every IR operation, once. Operands of arithmetic have the result's type unless a row says otherwise, and
// integer arithmetic wraps. A bool is an I8 that holds 0 or 1.
// clang-format off
//  name        text         operands  traits

// Interned per function, and in no block.
OP(Const,       "const",     0,    Pure | Floating)  // immediate, zero-extended; a Float's bits in the machine's format
OP(Address,     "address",   0,    Pure | Floating)  // of symbol + immediate; pointer-sized

OP(Param,       "param",     0,    Pure)             // number `immediate`; these open the entry block
OP(Phi,         "phi",       kAny, Pure)             // one operand per Block::predecessors entry; these open a block

OP(Add,         "add",       2,    Pure | Commutes)
OP(Sub,         "sub",       2,    Pure)
OP(Mul,         "mul",       2,    Pure | Commutes)
OP(UDiv,        "udiv",      2,    Pure)             // by zero gives all ones
OP(SDiv,        "sdiv",      2,    Pure)             // truncates towards zero; by zero gives any value, and never traps
OP(URem,        "urem",      2,    Pure)             // by zero gives any value
OP(SRem,        "srem",      2,    Pure)             // has the dividend's sign; by zero gives any value
OP(And,         "and",       2,    Pure | Commutes)
OP(Or,          "or",        2,    Pure | Commutes)
OP(Xor,         "xor",       2,    Pure | Commutes)  // ~x is x ^ ones, `not b` is b ^ 1, and -x is 0 - x
OP(Shl,         "shl",       2,    Pure)             // the count is an I8 and is not masked
OP(LShr,        "lshr",      2,    Pure)
OP(AShr,        "ashr",      2,    Pure)

OP(Eq,          "eq",        2,    Pure | Compares | Commutes)  // two integers of one type; gives a bool
OP(Ne,          "ne",        2,    Pure | Compares | Commutes)
OP(ULt,         "ult",       2,    Pure | Compares)
OP(ULe,         "ule",       2,    Pure | Compares)
OP(SLt,         "slt",       2,    Pure | Compares)
OP(SLe,         "sle",       2,    Pure | Compares)

OP(ZExt,        "zext",      1,    Pure)
OP(SExt,        "sext",      1,    Pure)
OP(Trunc,       "trunc",     1,    Pure)             // the low bits
OP(High,        "high",      1,    Pure)             // the upper half: I16 to I8, or I32 to I16
OP(Concat,      "concat",    2,    Pure)             // (low half, high half)

// The VM only. For other CPUs lowering calls the library.
OP(FAdd,        "fadd",      2,    Pure | Commutes)
OP(FSub,        "fsub",      2,    Pure)
OP(FMul,        "fmul",      2,    Pure | Commutes)
OP(FDiv,        "fdiv",      2,    Pure)
OP(FNeg,        "fneg",      1,    Pure)
OP(FEq,         "feq",       2,    Pure | Commutes)  // gives a bool, as do the next two
OP(FLt,         "flt",       2,    Pure)
OP(FLe,         "fle",       2,    Pure)
OP(IntToFloat,  "itof",      1,    Pure)             // from a signed I32
OP(FloatToInt,  "ftoi",      1,    Pure)             // to an I32, towards zero, wrapping

// The address is symbol + immediate + base + zext(index), wrapping at the pointer's width. `base` is
// pointer-sized, `index` is an integer no wider, and either is the constant 0 where it is not needed.
// An access that names a symbol stays inside that symbol.
OP(Load,        "load",      2,    ReadsMemory)      // (base, index)
OP(Store,       "store",     3,    WritesMemory)     // (base, index, value)
OP(Push,        "push",      1,    Ordered)          // on the CPU's stack, for Prog8's push and pop builtins
OP(Pop,         "pop",       0,    Ordered)

// These three have the type Void. Their Result and Flag instructions follow them at once, in any order.
OP(Call,        "call",      kAny, Calls)            // of the function `symbol`, with the operands as arguments
OP(CallIndirect,"callind",   kAny, Calls)            // (address, arguments...) under Module::signatures[immediate]
OP(Asm,         "asm",       0,    Calls)            // Module::assembly[immediate]; only in pinned functions
OP(Result,      "result",    1,    Pure)             // result number `immediate` of the call
OP(Flag,        "flag",      1,    Pure)             // a bool: the CPU flag Location(immediate) as the call left it

// Each block ends in one of these. The targets are Block::successors.
OP(Jump,        "jump",      0,    Terminates)
OP(Branch,      "branch",    1,    Terminates)       // to successors[0] if the I8 is not 0, else to successors[1]
OP(Switch,      "switch",    kAny, Terminates)       // (value, constants...): operand i picks successors[i], else [0]
OP(Return,      "return",    kAny, Terminates)
OP(Goto,        "goto",      1,    Terminates)       // leaves for any address, pushing nothing: a tail call
OP(Trap,        "trap",      kAny, Terminates)       // VM only: stops for TrapKind(immediate), reporting up to 2 values
OP(Unreachable, "unreachable", 0,  Terminates)
    // clang-format on
