// Every name in the library that the compiler knows, with what the compiler needs it for. Whoever renames or moves one
// of these in a .p8 file changes it here too; tests/system/stdlib/test_names.py checks that the two agree.
//
// A member of a block is spelled `block.name`, as in Prog8 and in ir::Symbol::name. Not every machine's library has
// every name, so whoever looks one up must expect to find nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace poly8::library {

// "sys.exit" is the member "exit" of the block "sys".
constexpr std::string_view blockPart(std::string_view name) { return name.substr(0, name.find('.')); }
constexpr std::string_view memberPart(std::string_view name) { return name.substr(name.find('.') + 1); }

// Whether a qualified name lies in the block, at any depth.
constexpr bool isInBlock(std::string_view name, std::string_view block) {
    return name.size() > block.size() && name.starts_with(block) && name[block.size()] == '.';
}

// ---- Modules that are imported without an %import

constexpr const char* kSystemModule = "syslib";                   // always, if the machine has it
constexpr const char* kRuntimeModule = "prog8_lib";               // likewise
constexpr const char* kCheckModule = "prog8_check";               // shows a failed check on the machine's screen
constexpr const char* kHostedCheckModule = "prog8_hosted_check";  // leaves that to the simulator
constexpr const char* kFloatsModule = "floats";                   // for %option enable_floats
constexpr const char* kVeraFxModule = "verafx";                   // for %option verafxmuls

// An assembly file, not a module: the routine that a stack guard jumps to, and the stem of its file's name.
constexpr const char* kStackOverflowRoutine = "prog8_stack_overflow";

// Blocks that programs often use and forget to import. The error for the unknown name suggests the module.
struct CommonImport {
    std::string_view block;
    std::string_view module;
};
constexpr CommonImport kCommonImports[] = {
    {"txt", "textio"},          {"floats", "floats"},    {"strings", "strings"},         {"conv", "conv"},
    {"math", "math"},           {"diskio", "diskio"},    {"sorting", "sorting"},         {"fmt", "fmt"},
    {"algo", "algo"},           {"lifo", "collections"}, {"ring", "collections"},        {"pool", "collections"},
    {"hashmap", "collections"}, {"fixed", "fixed"},      {"collections", "collections"},
};

// ---- Blocks that are treated as a whole

constexpr const char* kMathBlock = "math";              // compile-time code may read its tables
constexpr const char* kFloatsBlock = "floats";          // likewise; its extsubs are the BASIC ROM's
constexpr const char* kFixedPointBlock = "fixed";       // errors about its distinct types get advice of their own
constexpr const char* kRegistersBlock = "cx16";         // declares the virtual registers r0 to r15, on every machine
constexpr const char* kCheckBlock = "prog8_check";      // left out of the trace of a failed check
constexpr const char* kCoroutinesBlock = "coroutines";  // a program that uses it needs stores for its tasks' stacks
constexpr const char* kStartupBlock = "p8_sys_startup";

// ---- Start-up and exit: what the generated start-up code calls, in that order. docs/roms.md has the contract.

constexpr const char* kFirstSteps = "p8_sys_startup.first_steps";        // inline, before the first `jsr`
constexpr const char* kInitCartridge = "p8_sys_startup.init_cartridge";  // in a ROM, before variables have values
constexpr const char* kSelectVariablesBank = "p8_sys_startup.select_variables_bank";  // for variables in high RAM
constexpr const char* kInitSystem = "p8_sys_startup.init_system";                     // unless %option no_sysinit
constexpr const char* kInitSystemPhase2 = "p8_sys_startup.init_system_phase2";        // always
constexpr const char* kCleanupAtExit = "p8_sys_startup.cleanup_at_exit";              // where main.start returns to
constexpr const char* kResetSystem = "sys.reset_system";  // in its place, if the program has taken BASIC's zero page

// Start-up code stores the 6502's stack pointer here, so that sys.exit can unwind. It must not be cleared afterwards.
constexpr const char* kSavedStackPointer = "prog8_lib.orig_stackpointer";

// What a ROM's vectors point to. On the 68000 the levels 1 to 7 each have their own: kIrqHandler and the digit.
constexpr const char* kNmiHandler = "p8_sys_startup.nmi";
constexpr const char* kIrqHandler = "p8_sys_startup.irq";
constexpr const char* kExceptionHandler = "p8_sys_startup.exception";  // every other vector of the 68000

// These end the program with a status, which the simulator takes from their arguments.
constexpr const char* kExitSubs[] = {"sys.exit", "sys.exit2", "sys.exit3"};

// The VM's service behind them, which lowering marks as never returning.
constexpr const char* kHostExit = "prog8_host.exit";

// The library's subs that never return, so that no `return` need follow them: any of these names in any of these
// blocks, since machines differ in where they have them.
constexpr std::string_view kNoReturnBlocks[] = {"sys", "cx16", "p8_sys_startup"};
constexpr std::string_view kNoReturnMembers[] = {"exit",         "exit2",           "exit3",          "die",
                                                 "reset_system", "poweroff_system", "cleanup_at_exit"};

// ---- Routines that lowering calls for an operation of the language

constexpr const char* kCopyMemory = "prog8_lib.copy";           // assignment of an array or a struct
constexpr const char* kCompareText = "prog8_lib.compare_text";  // comparison of strings
constexpr const char* kSquareRootWord = "prog8_lib.square_root_word";
constexpr const char* kSquareRootLong = "prog8_lib.square_root_long";
constexpr const char* kSquareRootUlong = "prog8_lib.square_root_ulong";
constexpr const char* kHostSquareRoot = "prog8_host.square_root";  // of a float, on the VM
constexpr const char* kFarCall = "p8_sys_startup.jsrfar";          // a call of an extsub in another bank
constexpr const char* kVeraFxMultiply = "verafx.muls16";           // word products under %option verafxmuls

// Generics, for floats and for the types that have a case of `<`.
constexpr const char* kOrderedMin = "prog8_lib.ordered_min";
constexpr const char* kOrderedMax = "prog8_lib.ordered_max";
constexpr const char* kOrderedClamp = "prog8_lib.ordered_clamp";
constexpr const char* kOrderedAbs = "prog8_lib.ordered_abs";
constexpr const char* kOrderedAfter = "prog8_lib.ordered_after";

// Sums and differences between bcd.setbcd() and bcd.clearbcd().
constexpr const char* kDecimalByte = "prog8_lib.decimal_byte";
constexpr const char* kDecimalWord = "prog8_lib.decimal_word";
constexpr const char* kDecimalLong = "prog8_lib.decimal_long";

// If the program calls the first, its word products go through the second, which keeps their upper half for it.
constexpr const char* kLastUpperProduct = "math.mul16_last_upper";
constexpr const char* kMultiplyKeepingUpper = "math.multiply_keeping_upper";

// Float arithmetic on real CPUs. The VM has instructions for it.
constexpr const char* kFloatAdd = "prog8_float.add";
constexpr const char* kFloatSubtract = "prog8_float.subtract";
constexpr const char* kFloatMultiply = "prog8_float.multiply";
constexpr const char* kFloatDivide = "prog8_float.divide";
constexpr const char* kFloatNegate = "prog8_float.negate";
constexpr const char* kFloatEqual = "prog8_float.equal";
constexpr const char* kFloatLess = "prog8_float.less";
constexpr const char* kFloatFromLong = "prog8_float.from_long";
constexpr const char* kFloatToLong = "prog8_float.to_long";
constexpr const char* kFloatSquareRoot = "prog8_float.square_root";

// These move a float between memory and the BASIC ROM's accumulators, for parameters and results in @FAC1 and @FAC2.
constexpr const char* kLoadFac1 = "floats.MOVFM";
constexpr const char* kStoreFac1 = "floats.MOVMF";
constexpr const char* kLoadFac2 = "floats.CONUPK";
constexpr const char* kCopyFac2ToFac1 = "floats.MOVFA";

// ---- Routines in assembly, services of the VM and others for which the evaluator has stand-ins

constexpr const char* kComposeFloat = "prog8_float.compose";
constexpr const char* kUndefinedFloat = "prog8_float.undefined";
constexpr const char* kHashText = "strings.hash";
constexpr const char* kIsLaterSlice = "algo.is_later";
constexpr const char* kHostCopy = "prog8_host.copy";
constexpr const char* kHostFill = "prog8_host.fill";

// ---- Floats through the BASIC ROM

// With the ROM's floats, a sub of this block takes the place of the one of the same name in `floats`.
constexpr const char* kRomMathBlock = "prog8_rom_math";
// Those of its members that read or write more than the ROM's own variables.
constexpr std::string_view kRomTextSubs[] = {"print", "tostr", "parse"};

// `first` is in FAC1, and may be unrounded. The other operand is in memory, or for the `_second` forms in FAC2, where a
// machine need not have all four.
constexpr const char* kRomAdd = "prog8_rom_math.add";
constexpr const char* kRomSubtract = "prog8_rom_math.subtract_from";  // other - first
constexpr const char* kRomMultiply = "prog8_rom_math.multiply";
constexpr const char* kRomDivide = "prog8_rom_math.divide_into";  // other / first
constexpr const char* kRomSecondSuffix = "_second";
constexpr const char* kRomRound = "prog8_rom_math.rounded";  // it also copies the result to FAC2
constexpr const char* kRomAddHalf = "prog8_rom_math.add_half";
constexpr const char* kRomTimesTen = "prog8_rom_math.times_ten";
constexpr const char* kRomNegate = "prog8_rom_math.negate";
constexpr const char* kRomAbsolute = "prog8_rom_math.absolute";
constexpr const char* kRomSquareRoot = "prog8_rom_math.square_root";
constexpr const char* kRomCompare = "prog8_rom_math.compare";  // -1, 0 or 1. This and the next leave FAC1 as it is
constexpr const char* kRomSign = "prog8_rom_math.sign";

// These take FAC1's rounding byte out, so that the rest can be stored, and put it back.
constexpr const char* kRomTakeRoundingByte = "prog8_rom_math.take_rounding_byte";
constexpr const char* kRomPutRoundingByte = "prog8_rom_math.put_rounding_byte";

constexpr const char* kRomFromByte = "prog8_rom_math.from_byte";
constexpr const char* kRomFromUbyte = "prog8_rom_math.from_ubyte";  // not on every machine
constexpr const char* kRomFromWord = "prog8_rom_math.from_word";    // takes the low and the high byte
constexpr const char* kRomFromUword = "prog8_rom_math.from_uword";
constexpr const char* kRomFromLong = "prog8_rom_math.from_long";

// The first two make an integer of FAC1, and the others fetch it.
constexpr const char* kRomTruncate = "prog8_rom_math.truncate";
constexpr const char* kRomTruncatePositive = "prog8_rom_math.truncate_positive";
constexpr const char* kRomIntegerByte = "prog8_rom_math.integer_byte";
constexpr const char* kRomIntegerWord = "prog8_rom_math.integer_word";
constexpr const char* kRomIntegerLong = "prog8_rom_math.integer_long";

// Its result differs from call to call, but the program cannot tell in which order two calls ran.
constexpr const char* kFloatRandom = "floats.rnd";

// By these a program selects another ROM, which may hide the float routines.
constexpr const char* kRomBankSelectors[] = {"cx16.rombank", "cx16.push_rombank"};

// ---- Subs whose calls lowering replaces, or follows, because it models their effect itself

constexpr const char* kSetDecimalMode = "bcd.setbcd";
constexpr const char* kClearDecimalMode = "bcd.clearbcd";
constexpr const char* kProgramStart = "sys.progstart";  // becomes the address kProgramStartLabel
constexpr const char* kProgramEnd = "sys.progend";      // becomes the address kProgramEndLabel
constexpr const char* kSetCarry = "sys.set_carry";      // status flags are values in the IR
constexpr const char* kClearCarry = "sys.clear_carry";
constexpr const char* kReadFlags = "sys.read_flags";

// These leave the status flags as they were, so an `if_cs` after them tests the statement before them.
constexpr const char* kDisableInterrupts = "sys.set_irqd";
constexpr const char* kEnableInterrupts = "sys.clear_irqd";
constexpr const char* kSaveAndDisableInterrupts = "sys.irqsafe_set_irqd";  // pushes the flags
constexpr const char* kRestoreInterrupts = "sys.irqsafe_clear_irqd";       // pulls them

// ---- The virtual registers

// Where the program declares this decides where all sixteen lie. The others are named after it: r1, r1L, r0r1sl.
constexpr const char* kFirstRegister = "cx16.r0";

// ---- Coroutines

constexpr const char* kAddTask = "coroutines.add";  // its first argument is the sub that a task starts in
// Other tasks run during a call of one of these three.
constexpr const char* kYield = "coroutines.yield";
constexpr const char* kResumeTask = "coroutines.resume";
constexpr const char* kHostTaskSwitch = "prog8_host.task_switch";
// The assembly behind the 68000's `yield`, where a task's stack is measured, since `yield` itself may be inlined.
constexpr const char* kLeaveTask = "coroutines.leave";

// ---- Failed run-time checks and assertions, on real CPUs

constexpr const char* kCheckFail = "prog8_check.fail";  // generated code calls this
// The same, for causes that most programs cannot have.
constexpr const char* kCheckFailUnsigned = "prog8_check.fail_unsigned";
constexpr const char* kCheckFailConst = "prog8_check.fail_const";
constexpr const char* kCheckStop = "prog8_check.stop";  // the simulator sees a failure by the program's stopping here
// On the 6502 it then reads from these variables which check it was, and the two values to report.
constexpr const char* kCheckKind = "prog8_check.kind";
constexpr const char* kCheckLeft = "prog8_check.left";
constexpr const char* kCheckRight = "prog8_check.right";

// ---- The KERNAL's variables, by which the simulator learns where this machine has them

constexpr const char* kJiffyClockLowByte = "cbm.TIME_LO";
constexpr const char* kKernalIrqVector = "cbm.CINV";
constexpr const char* kKernalNmiVector = "cbm.NMINV";

// ---- Subs that write to memory

constexpr const char* kMemoryCopy = "sys.memcopy";  // copying from a split array gets an error of its own
constexpr const char* kMemorySet = "sys.memset";    // also the start of the names of its variants for wider values

// A sub that writes where one of its arguments points. Lowering treats a call as a store, to find the writes that are
// aimed at ROM or at memory where the compiler would put the program.
struct MemoryWriter {
    static constexpr size_t kNoCount = SIZE_MAX;
    static constexpr uint32_t kUnbounded = UINT32_MAX;
    static constexpr uint32_t kStringBytes = 256;  // the longest string, with its terminator

    std::string_view name;
    size_t destination = 0;     // the number of the argument that says where
    size_t count = kNoCount;    // the number of the argument that says how many units
    uint32_t unitBytes = 1;     // without a count, the most that it writes
    bool mayStopEarly = false;  // the count is only a limit
};

constexpr MemoryWriter kMemoryWriters[] = {
    {.name = kMemorySet, .destination = 0, .count = 1},
    {.name = "sys.memclear", .destination = 0, .count = 1},
    {.name = "sys.memsetw", .destination = 0, .count = 1, .unitBytes = 2},
    {.name = "sys.memsetl", .destination = 0, .count = 1, .unitBytes = 4},
    {.name = kMemoryCopy, .destination = 1, .count = 2},
    {.name = "cx16.memory_fill", .destination = 0, .count = 1},
    {.name = "cx16.memory_copy", .destination = 1, .count = 2},
    {.name = "cx16.memory_decompress", .destination = 1, .unitBytes = MemoryWriter::kUnbounded},
    {.name = "diskio.load", .destination = 1, .unitBytes = MemoryWriter::kUnbounded},
    {.name = "diskio.load_raw", .destination = 1, .unitBytes = MemoryWriter::kUnbounded},
    {.name = "diskio.loadlib", .destination = 1, .unitBytes = MemoryWriter::kUnbounded},
    {.name = "diskio.f_read", .destination = 0, .count = 1, .mayStopEarly = true},
    {.name = "diskio.f_read_all", .destination = 0, .unitBytes = MemoryWriter::kUnbounded},
    {.name = "diskio.f_readline", .destination = 0, .unitBytes = MemoryWriter::kStringBytes},
    {.name = "diskio.list_filenames", .destination = 1, .count = 2, .mayStopEarly = true},
    {.name = "cbm.LOAD", .destination = 1, .unitBytes = MemoryWriter::kUnbounded},
    {.name = "compression.encode_rle", .destination = 2, .unitBytes = MemoryWriter::kUnbounded},
    {.name = "compression.decode_rle", .destination = 1, .count = 2, .mayStopEarly = true},
    {.name = "compression.decode_rle_srcfunc", .destination = 1, .count = 2, .mayStopEarly = true},
    {.name = "compression.decode_zx0", .destination = 1, .unitBytes = MemoryWriter::kUnbounded},
    {.name = "compression.decode_tscrunch", .destination = 1, .unitBytes = MemoryWriter::kUnbounded},
    {.name = "strings.copy", .destination = 1, .unitBytes = MemoryWriter::kStringBytes},
    {.name = "strings.ncopy", .destination = 1, .unitBytes = MemoryWriter::kStringBytes},
    {.name = "strings.append", .destination = 0, .unitBytes = MemoryWriter::kStringBytes},
    {.name = "strings.nappend", .destination = 0, .unitBytes = MemoryWriter::kStringBytes},
    {.name = "strings.left", .destination = 2, .unitBytes = MemoryWriter::kStringBytes},
    {.name = "strings.right", .destination = 2, .unitBytes = MemoryWriter::kStringBytes},
    {.name = "strings.slice", .destination = 3, .unitBytes = MemoryWriter::kStringBytes},
    {.name = "txt.input_chars", .destination = 0, .unitBytes = MemoryWriter::kStringBytes},
};

// ---- Memory that a module takes at a fixed address

// A block that has such a pair of constants keeps the program's code and variables off that range, ends included.
struct MemoryClaim {
    const char* first;
    const char* last;
    const char* purpose;  // for messages
};
constexpr MemoryClaim kMemoryClaims[] = {
    {"P8_BITMAP_FIRST", "P8_BITMAP_LAST", "bitmap"},
    {"P8_MEMORY_FIRST", "P8_MEMORY_LAST", "memory"},
};

// ---- The other direction: labels that the compiler defines and the library's assembly uses

constexpr const char* kEntryPointLabel = "prog8_entrypoint";  // the start-up code, which a reset jumps to
constexpr const char* kProgramStartLabel = "prog8_program_start";
constexpr const char* kProgramEndLabel = "prog8_program_end";  // past the last variable, where a heap may start
constexpr const char* kTaskStoresLabel = "prog8_task_stores";  // where suspended tasks keep their stacks
constexpr const char* kTaskBytesLabel = "prog8_task_bytes";    // a number: the size of one task's store
constexpr const char* kTaskCountLabel = "prog8_task_count";    // a number: how many stores there are

// The 6502's scratch bytes in zero page are named so, followed by _B1, _REG, _W1, _W2 or _PTR.
constexpr const char* kScratchPrefix = "P8ZP_SCRATCH";

}  // namespace poly8::library
