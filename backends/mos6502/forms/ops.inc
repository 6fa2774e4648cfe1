// Every byte operation, once. The enum, the printer, the verifier and the passes' predicates come from this table.
// "Operands" counts how many of Op::a and Op::b it reads. The traits are explained in routine.hpp. The comments give
// the usual instructions; select/alternatives.cpp lists the others.
// clang-format off
//  name           text           operands  traits

// A pass marks an operation with this code, and erases all such operations when it has finished the block.
OP(Removed,        "removed",     0,  0)

// Also a load or a store, if a or the result is a Memory value. With no result it only reads, as a device may need.
OP(Copy,           "copy",        1,  Computes | FoldsLoads)                                  // lda, sta, tax, ...
OP(And,            "and",         2,  Computes | FoldsLoads | Bitwise)                        // and
OP(Or,             "or",          2,  Computes | FoldsLoads | Bitwise)                        // ora
OP(Xor,            "xor",         2,  Computes | FoldsLoads | Bitwise)                        // eor
// a + b + carryIn. Subtracting a literal is adding its complement.
OP(Add,            "add",         2,  Computes | FoldsLoads | TakesCarry | ClobbersCarry)     // adc, inx, inc
// a - b - !carryIn. With no result it is a comparison, of which only the carry counts.
OP(Subtract,       "sub",         2,  Computes | FoldsLoads | TakesCarry | ClobbersCarry)     // sbc, cmp
// Bit 7 of the result tells whether a is less than b, as the top bytes of signed numbers. The other bits mean nothing.
OP(SignedSubtract, "ssub",        2,  Computes | FoldsLoads | TakesCarry | ClobbersCarry)     // sbc, bvc, eor #$80
// Through the carry. A carryIn of 0 makes them shifts.
OP(RotateLeft,     "rol",         1,  Computes | FoldsLoads | TakesCarry | ClobbersCarry)     // rol, asl
OP(RotateRight,    "ror",         1,  Computes | FoldsLoads | TakesCarry | ClobbersCarry)     // ror, lsr
// 255 if bit 7 of a is set, and else 0. It leaves the carry alone, so it may stand inside a longer sum.
OP(SignFill,       "signfill",    1,  Computes | FoldsLoads)                                  // and #$80, beq, lda #$ff
// One step of long division by the literal b: a - b if that is not negative, and else a. The carry is the quotient bit.
OP(DivideStep,     "divstep",     2,  Computes | ClobbersCarry)                               // cmp, bcc, sbc

// These two change the word (a, b) where it lies, so they read and define both operands.
OP(IncrementWord,  "incw",        2,  FoldsLoads | AfterCoalescing)                           // inc, bne, inc
OP(DecrementWord,  "decw",        2,  FoldsLoads | AfterCoalescing)                           // lda, bne, dec, dec
// What remains of a load and of a store, once the Variable has the accessed byte as its home.
OP(DefineAtHome,   "athome",      0,  Computes | AfterCoalescing)                             // nothing
OP(Flush,          "flush",       1,  HasEffects | AfterCoalescing)                           // sta, unless it is there

OP(Push,           "push",        1,  HasEffects | Barrier)                                   // pha
OP(Pop,            "pop",         0,  HasEffects | Barrier | Computes)                        // pla
OP(PushStatus,     "pushstatus",  0,  HasEffects | Barrier)                                   // php
// Opens a routine with a fixed convention, and defines its parameters as a call defines its results.
OP(Enter,          "enter",       0,  HasEffects | Barrier | HasCall | ClobbersCarry)         // nothing
OP(Call,           "call",        0,  HasEffects | Barrier | HasCall | ClobbersCarry)         // jsr, or inline assembly

// Each block ends in one of these. The comments list the outcomes, each of which has a target in Block::outcomes.
OP(Jump,           "jump",        0,  HasEffects | Barrier | Terminates)                      // just one
OP(BranchCompare,  "compare",     2,  HasEffects | Barrier | Terminates | FoldsLoads)         // unsigned <, ==, >
OP(BranchSign,     "sign",        1,  HasEffects | Barrier | Terminates | FoldsLoads)         // bit 7 clear, set
OP(BranchCarry,    "carry",       0,  HasEffects | Barrier | Terminates | TakesCarry)         // carry clear, set
OP(JumpTable,      "table",       1,  HasEffects | Barrier | Terminates)                      // by a: see TableForm
OP(Return,         "return",      0,  HasEffects | Barrier | Terminates | Exits | HasCall)    // none: rts
OP(JumpOut,        "jumpout",     0,  HasEffects | Barrier | Terminates | Exits | HasCall)    // none: jmp
OP(Unreachable,    "unreachable", 0,  HasEffects | Barrier | Terminates | Exits)              // none
    // clang-format on
