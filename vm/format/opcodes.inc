// The VM's instructions. An opcode's number is its row, which is part of the file format: add rows at the end only.
//
// Each has the fields a, b, c and d, which its shape describes in order: `w` is a register that it writes, `r` one
// that it reads, `t` the number of an instruction to go to, `i` a number, and `-` is unused.
// A register holds an integer, zero-extended to 32 bits, or a double. Constants are registers that nothing writes.
//
// An operation comes in three widths (.b, .w and .l) where it must cut its result to the width or find the sign bit.
// Whoever includes this file defines OPCODE(enumerator, name in a listing, shape).
// clang-format off
OPCODE(Move,        "move",      "wr--")

// a = b OP c. The prefixes U and S mean unsigned and signed, and a comparison gives 0 or 1. A division by zero does not
// stop the program: its quotient has all bits set, and its remainder is b. A shift's count may exceed the width.
OPCODE(Add8,        "add.b",     "wrr-")
OPCODE(Add16,       "add.w",     "wrr-")
OPCODE(Add32,       "add.l",     "wrr-")
OPCODE(Sub8,        "sub.b",     "wrr-")
OPCODE(Sub16,       "sub.w",     "wrr-")
OPCODE(Sub32,       "sub.l",     "wrr-")
OPCODE(Mul8,        "mul.b",     "wrr-")
OPCODE(Mul16,       "mul.w",     "wrr-")
OPCODE(Mul32,       "mul.l",     "wrr-")
OPCODE(UDiv8,       "udiv.b",    "wrr-")
OPCODE(UDiv16,      "udiv.w",    "wrr-")
OPCODE(UDiv32,      "udiv.l",    "wrr-")
OPCODE(SDiv8,       "sdiv.b",    "wrr-")
OPCODE(SDiv16,      "sdiv.w",    "wrr-")
OPCODE(SDiv32,      "sdiv.l",    "wrr-")
OPCODE(SRem8,       "srem.b",    "wrr-")
OPCODE(SRem16,      "srem.w",    "wrr-")
OPCODE(SRem32,      "srem.l",    "wrr-")
OPCODE(Shl8,        "shl.b",     "wrr-")
OPCODE(Shl16,       "shl.w",     "wrr-")
OPCODE(Shl32,       "shl.l",     "wrr-")
OPCODE(AShr8,       "ashr.b",    "wrr-")
OPCODE(AShr16,      "ashr.w",    "wrr-")
OPCODE(AShr32,      "ashr.l",    "wrr-")
OPCODE(SLt8,        "slt.b",     "wrr-")
OPCODE(SLt16,       "slt.w",     "wrr-")
OPCODE(SLt32,       "slt.l",     "wrr-")
OPCODE(SLe8,        "sle.b",     "wrr-")
OPCODE(SLe16,       "sle.w",     "wrr-")
OPCODE(SLe32,       "sle.l",     "wrr-")

// On zero-extended operands these give the right result at every width.
OPCODE(URem,        "urem",      "wrr-")
OPCODE(LShr,        "lshr",      "wrr-")
OPCODE(And,         "and",       "wrr-")
OPCODE(Or,          "or",        "wrr-")
OPCODE(Xor,         "xor",       "wrr-")
OPCODE(Eq,          "eq",        "wrr-")
OPCODE(Ne,          "ne",        "wrr-")
OPCODE(ULt,         "ult",       "wrr-")
OPCODE(ULe,         "ule",       "wrr-")

OPCODE(SExt8,       "sext.b",    "wr-i")  // extends b's sign, then masks with d to make a word or a long
OPCODE(SExt16,      "sext.w",    "wr--")  // to a long
OPCODE(Concat,      "concat",    "wrri")  // b | c << d
OPCODE(MulAdd,      "muladd",    "wrri")  // (b + c * (d & 0xffff)), masked to the number of bits in d >> 16

// On doubles.
OPCODE(FAdd,        "fadd",      "wrr-")
OPCODE(FSub,        "fsub",      "wrr-")
OPCODE(FMul,        "fmul",      "wrr-")
OPCODE(FDiv,        "fdiv",      "wrr-")
OPCODE(FEq,         "feq",       "wrr-")
OPCODE(FLt,         "flt",       "wrr-")
OPCODE(FLe,         "fle",       "wrr-")
OPCODE(FNeg,        "fneg",      "wr--")
OPCODE(IntToFloat,  "itof",      "wr--")  // from a signed long
OPCODE(FloatToInt,  "ftoi",      "wr--")  // rounds towards zero and keeps 32 bits; infinity and NaN give 0

// They load or store a. Memory is little-endian. The address is b + c + d, wrapped to the memory's size.
OPCODE(Load8,       "load.b",    "wrri")
OPCODE(Load16,      "load.w",    "wrri")
OPCODE(Load32,      "load.l",    "wrri")
OPCODE(LoadFloat,   "load.f",    "wrri")
OPCODE(Store8,      "store.b",   "rrri")
OPCODE(Store16,     "store.w",   "rrri")
OPCODE(Store32,     "store.l",   "rrri")
OPCODE(StoreFloat,  "store.f",   "rrri")

// Pushed bytes, saved registers and return addresses are on three separate stacks, none of which is in memory.
OPCODE(Push,        "push",      "r--i")  // d bytes, on the program's own stack
OPCODE(Pop,         "pop",       "w--i")
OPCODE(Save,        "save",      "r---")  // keeps a register across a recursive call
OPCODE(Restore,     "restore",   "w---")

// An `if` compares a with b, and goes to d if the relation holds.
OPCODE(Jump,        "jump",      "---t")
OPCODE(IfEq,        "if.eq",     "rr-t")
OPCODE(IfNe,        "if.ne",     "rr-t")
OPCODE(IfULt,       "if.ult",    "rr-t")
OPCODE(IfULe,       "if.ule",    "rr-t")
OPCODE(IfSLt8,      "if.slt.b",  "rr-t")
OPCODE(IfSLt16,     "if.slt.w",  "rr-t")
OPCODE(IfSLt32,     "if.slt.l",  "rr-t")
OPCODE(IfSLe8,      "if.sle.b",  "rr-t")
OPCODE(IfSLe16,     "if.sle.w",  "rr-t")
OPCODE(IfSLe32,     "if.sle.l",  "rr-t")
OPCODE(IfAny,       "if.any",    "rr-t")  // a & b is not 0
OPCODE(IfNone,      "if.none",   "rr-t")  // a & b is 0
OPCODE(Loop8,       "loop.b",    "rrrt")  // a += b, and go if a is not c
OPCODE(Loop16,      "loop.w",    "rrrt")
OPCODE(Loop32,      "loop.l",    "rrrt")
OPCODE(Table,       "table",     "r-ii")  // c + 1 Jumps follow: take number a - d, or the last if that is not below c
OPCODE(Call,        "call",      "---t")
OPCODE(CallAddress, "call.at",   "r---")  // these two look a up in Program::codeAddresses
OPCODE(JumpAddress, "jump.at",   "r---")
OPCODE(Return,      "return",    "----")  // ends the program if no call is in progress
OPCODE(Service,     "service",   "---i")  // arguments and results are in the first registers
OPCODE(Trap,        "trap",      "rr-i")  // stops for Fault(d), reporting a and b
    // clang-format on
