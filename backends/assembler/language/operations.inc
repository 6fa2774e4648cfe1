// Every kind of statement in inline assembly, with its group (see operation.hpp) and an example. Examples with a dot
// are 64tass's, and the others are in Motorola syntax. directives.cpp has all the spellings.
//
// clang-format off
//        name              group
OPERATION(None,             Simple)      // loop:                   a label and nothing else
OPERATION(Instruction,      Simple)      // lda #1
OPERATION(MacroCall,        Simple)      // #copy from, to          or any other word that is not known
OPERATION(Unknown,          Simple)      // name 1, 2               no word follows the label
OPERATION(Unsupported,      Simple)      // .goto again             an error that says so
OPERATION(Ignored,          Simple)      // .proff                  it has no bearing on the bytes

OPERATION(Equate,           Assignment)  // size = 8                a constant
OPERATION(Assign,           Assignment)  // n := 0                  a variable of the assembler
OPERATION(Update,           Assignment)  // n += 1
OPERATION(Origin,           Origin)      // * = $c000

OPERATION(Values,           Numbers)     // .word 1, table
OPERATION(ReturnAddresses,  Numbers)     // .rta handler            each less one, to be pushed for an rts
OPERATION(Text,             Numbers)     // .text "score", 13

OPERATION(NullText,         String)      // .null "hi"              with a zero after it
OPERATION(CountedText,      String)      // .ptext "hi"             with its length before it
OPERATION(ShiftText,        String)      // .shift "hi"             with bit 7 set in its last byte
OPERATION(ShiftLeftText,    String)      // .shiftl "hi"            shifted left, with bit 0 set in its last byte

OPERATION(Fill,             Filler)      // .fill 8, $ff
OPERATION(Space,            Filler)      // ds.w 8   dcb.w 8, $ff
OPERATION(Align,            Filler)      // .align 256   align 8
OPERATION(Even,             Filler)      // even
OPERATION(Cnop,             Filler)      // cnop 2, 4               to 2 bytes past a multiple of 4
OPERATION(Binary,           Filler)      // .binary "font.bin"

OPERATION(If,               Condition)   // .if size > 4
OPERATION(IfZero,           Condition)   // .ifeq size
OPERATION(IfPlus,           Condition)   // .ifpl offset
OPERATION(IfMinus,          Condition)   // .ifmi offset
OPERATION(IfDefined,        Condition)   // ifd DEBUG
OPERATION(IfUndefined,      Condition)   // ifnd DEBUG
OPERATION(Switch,           Condition)   // .switch mode

OPERATION(For,              Loop)        // .for n in range(8)
OPERATION(Repeat,           Loop)        // .rept 8
OPERATION(While,            Loop)        // .while n < 8
OPERATION(ScopedFor,        Loop)        // .bfor n in range(8)     these three give each round its own labels
OPERATION(ScopedRepeat,     Loop)        // .brept 8
OPERATION(ScopedWhile,      Loop)        // .bwhile n < 8

OPERATION(ScopedMacro,      Definition)  // copy .macro from, to    each call has its own labels
OPERATION(SegmentMacro,     Definition)  // copy .segment           its labels are the caller's
OPERATION(Function,         Definition)  // twice .function n

OPERATION(Proc,             Scope)       // clear .proc             left out unless something names it
OPERATION(Block,            Scope)       // clear .block
OPERATION(Namespace,        Scope)       // tools .namespace
OPERATION(Struct,           Scope)       // point .struct
OPERATION(Union,            Scope)       // either .union

OPERATION(Section,          Placement)   // .section BSS            its bytes go elsewhere
OPERATION(Virtual,          Placement)   // .virtual $d000          it has addresses but no bytes
OPERATION(Logical,          Placement)   // .logical $0300          its bytes lie here but are to run there

OPERATION(Weak,             OtherBlock)  // .weak                   its definitions give way to any others
OPERATION(Comment,          OtherBlock)  // .comment
OPERATION(With,             OtherBlock)  // .with tools             that scope's names need no prefix
OPERATION(Page,             OtherBlock)  // .page                   an error if it crosses a page
OPERATION(Encode,           OtherBlock)  // .encode "screen"

OPERATION(ElseIf,           Simple)      // .elsif size > 2         these four divide or close a block
OPERATION(Else,             Simple)      // .else   .default
OPERATION(Case,             Simple)      // .case 1, 2
OPERATION(End,              Simple)      // .endif   .next   .pend

OPERATION(ShortFunction,    Simple)      // twice .sfunction n, 2 * n
OPERATION(Break,            Simple)      // .break
OPERATION(BreakIf,          Simple)      // .breakif n == 4
OPERATION(Continue,         Simple)      // .continue
OPERATION(ContinueIf,       Simple)      // .continueif n == 4
OPERATION(Instance,         Simple)      // origin .dstruct point, 0, 0
OPERATION(PlaceSection,     Simple)      // .dsection tables
OPERATION(Include,          Simple)      // .include "tools.asm"
OPERATION(ScopedInclude,    Simple)      // tools .binclude "tools.asm"
OPERATION(Error,            Simple)      // .error "too large"
OPERATION(ErrorIf,          Simple)      // .cerror size > 4, "too large"
OPERATION(Warning,          Simple)      // .warn "slow"
OPERATION(WarningIf,        Simple)      // .cwarn size > 4, "slow"
OPERATION(SetCpu,           Simple)      // .cpu "65c02"
OPERATION(Encoding,         Simple)      // .enc "screen"
OPERATION(DefineCharacters, Simple)      // .cdef "az", 1
OPERATION(DefineEscape,     Simple)      // .edef "{cr}", 13
// clang-format on
