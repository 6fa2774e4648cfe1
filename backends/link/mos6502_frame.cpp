// What stands around a 6502 program: the launcher, the start-up code and the vectors. There are four kinds of program:
//
//   loaded into RAM    a BASIC line with a SYS, if the machine wants one, and then the start-up code
//   a ROM              a reset routine, and a cartridge's header or the CPU's vectors
//   custom launcher    the machine's own assembly, which calls the code that prepares memory
//   a library          a jump to the code that prepares memory, as the first row of its jump table
//
// Start-up code gives the variables their initial values, calls the library's subs that prepare the machine, and runs
// the program. Its cost falls on every program, however small, so it leaves out whatever is not needed.
//
// The result is a Frame: a `head` that opens the image, the `startup` code, and a `tail` that ends a ROM. It has
// nothing to do with a stack frame. The KERNAL is the system's ROM on Commodore machines, and an "asmsub" is a sub
// whose body is assembly.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "backends/assembler/cpu/mos6502.hpp"
#include "backends/assembler/emitter.hpp"
#include "backends/assembler/startup_names.hpp"
#include "backends/link/builder.hpp"
#include "backends/link/program_end.hpp"
#include "stdlib/names.hpp"

namespace poly8::link {
namespace {

using assembler::address;
using assembler::Expression;
using assembler::number;
using assembler::SymbolId;
using isa::Mnemonic;
using isa::Mode;

// Clears the memory from `first` up to `beyond`. Its size is known only at layout, so this is conditional assembly,
// which takes one of three forms:
//
// - One or two bytes are stored one by one.
// - Up to `most_strips` strips of equal width, at most 255, are cleared side by side, by one loop with a store for
//   each. The last strip is moved back to end at `beyond`, and may overlap the one before it. `<?` is the minimum.
//
//         ldx  #200              for 599 bytes
//     -   sta  first-1,x
//         sta  first+200-1,x
//         sta  first+399-1,x
//         dex
//         bne  -
//
// - Anything larger is cleared page by page through a pointer, and then the rest.
//
// Each leaves A at zero. `a_is_zero` says that it is so already.
constexpr std::string_view kClearVariables = R"(
size := beyond - first
strips := (size + 254) / 255
    .if size > 0
    .if !a_is_zero
    lda  #0
    .endif
    .if size <= 2
    .for n in range(size)
    sta  first + n
    .next
    .elsif strips <= most_strips
width := (size + strips - 1) / strips
    ldx  #width
-   .for n in range(strips)
    sta  first + ((n * width) <? (size - width)) - 1,x
    .next
    dex
    bne  -
    .else
    ldx  #<first
    stx  P8ZP_SCRATCH_W1
    ldx  #>first
    stx  P8ZP_SCRATCH_W1+1
    ldx  #size / 256
    tay
-   sta  (P8ZP_SCRATCH_W1),y
    iny
    bne  -
    inc  P8ZP_SCRATCH_W1+1
    dex
    bne  -
    .if size % 256 != 0
    ldx  #size % 256
-   sta  beyond - size % 256 - 1,x
    dex
    bne  -
    .endif
    .endif
    .endif
)";

// Copies the writable data of a ROM to RAM. Up to six strips are copied side by side, as above. Each takes six bytes of
// code, so beyond that a loop with two pointers is about as short. That copies the whole pages, and then the last 256
// bytes, which may overlap them.
constexpr std::string_view kCopyData = R"(
size := prog8_data_end - prog8_data_start
strips := (size + 254) / 255
    .if size > 0 && strips <= 6
width := (size + strips - 1) / strips
    ldx  #width
-   .for n in range(strips)
    lda  prog8_data_source + ((n * width) <? (size - width)) - 1,x
    sta  prog8_data_start + ((n * width) <? (size - width)) - 1,x
    .next
    dex
    bne  -
    .elsif size > 0
    lda  #<prog8_data_source
    sta  P8ZP_SCRATCH_W1
    lda  #>prog8_data_source
    sta  P8ZP_SCRATCH_W1+1
    lda  #<prog8_data_start
    sta  P8ZP_SCRATCH_W2
    lda  #>prog8_data_start
    sta  P8ZP_SCRATCH_W2+1
    ldx  #size / 256
    ldy  #0
-   lda  (P8ZP_SCRATCH_W1),y
    sta  (P8ZP_SCRATCH_W2),y
    iny
    bne  -
    inc  P8ZP_SCRATCH_W1+1
    inc  P8ZP_SCRATCH_W2+1
    dex
    bne  -
-   lda  prog8_data_source + (size - 256),y
    sta  prog8_data_end - 256,y
    iny
    bne  -
    .endif
)";

// Beyond this many strips the variables are cleared through a pointer, which is shorter but takes twice as long. A
// strip costs three bytes of code: 8 of them are about the size of that loop, and 40 cover 10 KB.
constexpr uint32_t kMostStripsForSize = 8;
constexpr uint32_t kMostStripsForSpeed = 40;

// A loop over zero page takes 7 bytes of code and a single store 2, so fewer bytes than this are stored one by one.
constexpr size_t kShortestZeroPageLoop = 4;

constexpr uint8_t kWordBytes = 2;

// A byte of zero page, and what it starts as.
struct InitialByte {
    uint8_t at = 0;
    Expression place;  // the same address by the variable's name, for listings
    Expression value;
};

// Tells, by its address, whether a byte of zero page is to be initialized at this point.
using ZeroPageFilter = std::function<bool(uint8_t)>;
bool anyAddress(uint8_t) { return true; }

class FrameMaker {
public:
    explicit FrameMaker(Builder& builder)
        : builder(builder), module(builder.module()), machine(module.machine), settings(module.settings) {}

    Frame run() {
        defineConstantsForAssembly();
        frame.jump = [](SymbolId target) { return assembler::mos6502(Mnemonic::Jmp, Mode::Absolute, address(target)); };

        if (settings.outputType == OutputType::Library)
            addLibraryStart();
        else if (!machine.customLauncherCode.empty())
            addCustomLauncher();
        else if (machine.rom)
            addRomStart();
        else
            addLoadedStart();
        return std::move(frame);
    }

private:
    // ---- Appending to the start-up code

    void add(Mnemonic mnemonic, Mode mode = Mode::Implied, Expression operand = {}) {
        frame.startup.push_back({assembler::mos6502(mnemonic, mode, operand)});
    }

    void label(SymbolId symbol) { frame.startup.emplace_back().content = assembler::Label{symbol}; }

    SymbolId newLabel() { return builder.newLabel(entrypoint); }

    // The same text may be added several times, so each copy keeps its names to itself.
    void addAssembly(std::string text) {
        frame.startup.push_back(
            {assembler::InlineAssembly{.text = std::move(text), .scope = entrypoint, .isolated = true}});
    }

    // None if the library has no such sub, or it was compiled to a lone `rts`, as many are on any one machine.
    SymbolId subUnlessEmpty(std::string_view name) {
        // An asmsub has no code yet, and is taken to do something.
        const SymbolId sub = builder.startupSymbol(name);
        const assembler::Chunk* body = builder.codeOf(sub);
        if (body == nullptr) return sub;

        const auto first = std::ranges::find_if(body->items, [](const assembler::Item& item) {
            return !std::holds_alternative<assembler::Label>(item.content);
        });
        if (first == body->items.end()) return sub;

        const auto* instruction = std::get_if<assembler::Instruction>(&first->content);
        const bool returnsAtOnce = instruction != nullptr && assembler::mnemonicOf(*instruction) == Mnemonic::Rts;
        return returnsAtOnce ? SymbolId::None : sub;
    }

    void callUnlessEmpty(std::string_view name) {
        if (const SymbolId sub = subUnlessEmpty(name); sub != SymbolId::None)
            add(Mnemonic::Jsr, Mode::Absolute, address(sub));
    }

    const ir::Function* functionNamed(std::string_view name) const {
        for (const ir::FunctionId id : module.functionIds())
            if (module[module[id].symbol].name == name) return &module[id];
        return nullptr;
    }

    assembler::Code pastedCopyOf(const ir::Function& function) {
        assembler::Code code;
        for (const ir::AssemblyId piece : function.assembly) code.push_back(builder.assembly(piece, /*pasted=*/true));
        return code;
    }

    // An inline asmsub is pasted, which saves the call and the return, unless it has a copy of its own anyway.
    void addStep(std::string_view name) {
        const ir::Function* step = functionNamed(name);
        if (step == nullptr || step->kind != ir::FunctionKind::InlineAssembly || step->is(ir::Escapes))
            return callUnlessEmpty(name);
        std::ranges::move(pastedCopyOf(*step), std::back_inserter(frame.startup));
    }

    // Pastes the library's inline asmsub for what cannot wait for a `jsr`, such as making the program's own memory
    // visible. The frame keeps a copy, for a launcher that has to jump to the start-up code.
    void addFirstSteps() {
        const ir::Function* steps = functionNamed(library::kFirstSteps);
        if (steps == nullptr || steps->kind != ir::FunctionKind::InlineAssembly) return;
        frame.firstSteps = pastedCopyOf(*steps);
        frame.startup.insert(frame.startup.end(), frame.firstSteps.begin(), frame.firstSteps.end());
    }

    // What the library's assembly, and the user's, may want to know of the machine and the settings.
    void defineConstantsForAssembly() {
        const auto declare = [&](const std::string& name) -> assembler::Symbol& {
            const SymbolId id = builder.linkerSymbol(name);
            builder.program()[id].kind = assembler::SymbolKind::Constant;
            return builder.program()[id];
        };
        const auto define = [&](const std::string& name, uint32_t value) {
            declare(name).definition = number(static_cast<int32_t>(value));
        };

        const std::string scratch = library::kScratchPrefix;
        define(scratch + "_B1", machine.zeroPage.scratchB1);
        define(scratch + "_REG", machine.zeroPage.scratchReg);
        define(scratch + "_W1", machine.zeroPage.scratchW1);
        define(scratch + "_W2", machine.zeroPage.scratchW2);
        define(scratch + "_PTR", machine.zeroPage.scratchPtr);
        define("PROG8_VARSHIGH_RAMBANK", settings.highRamBank);
        define("PROG8_SYSINIT", settings.noSysinit ? 0 : 1);
        define("PROG8_KEEPS_BASIC", settings.keepsBasic ? 1 : 0);
        declare(std::string(assembler::kUnderBasic));  // its value depends on the layout, so the assembler gives it
        if (machine.consolePort) define("PROG8_CONSOLE_PORT", *machine.consolePort);
    }

    // ---- The four kinds of program

    // The host has prepared the machine. Its call of the first row prepares the variables, and runs main.start.
    void addLibraryStart() {
        frame.head.push_back({frame.jump(entrypoint)});
        label(entrypoint);
        prepareMemory(anyAddress);
    }

    // The launcher comes first in the image, and calls the start-up code by the name of main.start.
    void addCustomLauncher() {
        // Most launchers define prog8_entrypoint themselves. So the compiler's own symbol gives up that name, and a
        // weak label supplies it for those that do not.
        builder.program()[entrypoint].name.clear();
        frame.head.emplace_back().content = assembler::Label{entrypoint};
        frame.head.push_back({assembler::InlineAssembly{" .weak\nprog8_entrypoint\n .endweak"}});
        frame.head.push_back({assembler::InlineAssembly{machine.customLauncherCode}});

        label(builder.customEntry());
        prepareMemory(anyAddress);
    }

    // Compiled code expects the decimal flag to be clear, whatever the loader has left in it.
    void addLoadedStart() {
        if (settings.launcher == Launcher::Basic) addBasicLine();
        label(entrypoint);
        addFirstSteps();
        if (machine.hasDecimalMode) add(Mnemonic::Cld);
        addRun();
    }

    // The tokenized program `8 SYS2061`, where the number is the address just after it:
    //
    //   the address of the next line (2 bytes), the line's number (2), the token SYS, the digits, 0 to end the line,
    //   and a next line whose link is 0 (2), which ends the program
    void addBasicLine() {
        constexpr uint32_t kBytesBesideDigits = 8;
        constexpr int32_t kLineNumber = 8;
        constexpr char kSysToken = '\x9e';

        // The address depends on its own number of digits. The second round has those of the first, and a third is for
        // when adding them has made the number one digit longer.
        std::string digits;
        for (int round = 0; round < 3; ++round)
            digits = std::to_string(settings.loadAddress + kBytesBesideDigits + digits.size());

        const int32_t nextLine = std::stoi(digits) - kWordBytes;
        frame.head = {{assembler::Datum{number(nextLine), kWordBytes}},
                      {assembler::Datum{number(kLineNumber), kWordBytes}},
                      {assembler::Bytes{kSysToken + digits + std::string(3, '\0')}}};
    }

    // After a reset nothing is prepared, not even the stack pointer. There is nothing to return to either, so the
    // program is called from a place where it then halts.
    void addRomStart() {
        const SymbolId run = newLabel();
        const SymbolId halt = builder.linkerSymbol("prog8_halt");
        label(entrypoint);
        add(Mnemonic::Sei);
        add(Mnemonic::Cld);
        add(Mnemonic::Ldx, Mode::Immediate, number(0xff));
        add(Mnemonic::Txs);
        addFirstSteps();
        callUnlessEmpty(library::kInitCartridge);

        add(Mnemonic::Jsr, Mode::Absolute, address(run));
        label(halt);
        add(Mnemonic::Jmp, Mode::Absolute, address(halt));

        const SymbolId ignoreInterrupt = newLabel();
        label(ignoreInterrupt);
        add(Mnemonic::Rti);

        // This comes last, since it may run into the program.
        label(run);
        addRun();
        addVectors(ignoreInterrupt);
    }

    // A cartridge for a machine with a KERNAL opens with a header that the KERNAL looks for. On other machines the ROM
    // ends with the CPU's own vectors. `fallback` serves an interrupt for which the library has no handler.
    void addVectors(SymbolId fallback) {
        const auto vectorTo = [&](SymbolId target) {
            return assembler::Item{assembler::Datum{address(target == SymbolId::None ? fallback : target), kWordBytes}};
        };
        const assembler::Item reset = vectorTo(entrypoint);
        const assembler::Item nmi = vectorTo(builder.startupSymbol(library::kNmiHandler));

        if (!machine.cartridgeSignature.empty())
            frame.head = {reset, nmi, {assembler::Bytes{machine.cartridgeSignature}}};
        if (machine.vectors) {
            frame.tail = {nmi, reset, vectorTo(builder.startupSymbol(library::kIrqHandler))};
            frame.tailAddress = *machine.vectors;
        }
    }

    // ---- Running the program

    // Prepares the memory and the machine, and runs the program.
    void addRun() {
        // The KERNAL, as it resets the machine, overwrites the part of zero page that `%zeropage full` takes from it.
        // The variables there get their values afterwards, and all others first, since the library's subs may use them.
        const bool takesKernalsZeroPage = machine.hasKernal && settings.zeroPageMode == ZeroPageMode::Full;
        const auto isKernals = [&](uint8_t at) {
            return takesKernalsZeroPage && !contains(machine.zeroPage.kernalSafe, at);
        };
        callUnlessEmpty(library::kSelectVariablesBank);
        prepareMemory(std::not_fn(isKernals));

        // sys.exit unwinds the stack to here. A program that never calls it does not have the variable.
        if (const SymbolId saved = builder.startupSymbol(library::kSavedStackPointer); saved != SymbolId::None) {
            add(Mnemonic::Tsx);
            add(Mnemonic::Stx, Mode::Absolute, address(saved));
        }

        // `%option no_sysinit` skips only the first of the two phases.
        if (!settings.noSysinit) addStep(library::kInitSystem);
        addStep(library::kInitSystemPhase2);
        prepareZeroPage(isKernals);
        addCallOfProgram();
    }

    //   jsr  main.start
    //   jmp  cleanup_at_exit      or else that sub itself
    //
    // If nothing has to follow the program, or it never returns, the start-up code runs into it instead.
    void addCallOfProgram() {
        // A program that has used the system's zero page cannot return to the system, and resets the machine instead.
        const char* name = assembler::resetsAtExit(machine, settings) ? library::kResetSystem : library::kCleanupAtExit;
        const bool isCalledByKernal = machine.hasKernal && !machine.rom;
        const SymbolId atExit = isCalledByKernal ? subUnlessEmpty(name) : builder.startupSymbol(name);
        if (atExit == SymbolId::None || module.entry == ir::FunctionId::None) return;

        const ir::Function* exit = functionNamed(name);
        const bool isMovable = exit != nullptr && isMovableAsmsub(*exit);
        const Expression program = address(builder.symbol(module[module.entry].symbol));
        if (isMovable && !mayReturnToStartup(module)) {
            if (!isUsedByProgram(module, exit->symbol)) frame.unusedExit = exit->symbol;

            // Subs that must lie below the BASIC ROM go before the program, which may be large.
            if (!hasBankSwitchers()) return;
            add(Mnemonic::Jmp, Mode::Absolute, program);
        } else {
            add(Mnemonic::Jsr, Mode::Absolute, program);
            if (isMovable && !assembler::mayStartUnderBasic(machine, settings, addressOfMain()))
                frame.adjacentExit = exit->symbol;
            else
                add(Mnemonic::Jmp, Mode::Absolute, address(atExit));
        }
        frame.runsIntoEntry = false;
    }

    // Whether it is the library's assembly, and its block has no address that would fix its place.
    bool isMovableAsmsub(const ir::Function& function) const {
        const auto fixesIt = [&](const ir::Unit& unit) {
            return unit.address && std::ranges::count(unit.items, function.symbol, &ir::Item::symbol) != 0;
        };
        return function.kind == ir::FunctionKind::Assembly && function.is(ir::FromLibrary) &&
               std::ranges::none_of(module.units, fixesIt);
    }

    std::optional<uint32_t> addressOfMain() {
        for (const ir::Unit& unit : module.units)
            if (builder.program()[builder.scope(unit.scope)].shownName == "main") return unit.address;
        return std::nullopt;
    }

    bool hasBankSwitchers() const {
        return std::ranges::any_of(machine.bankSwitchers, [&](const std::string& name) {
            const ir::Function* function = functionNamed(name);
            if (function == nullptr || function->symbol == frame.unusedExit) return false;
            return function->kind != ir::FunctionKind::InlineAssembly || function->is(ir::Escapes);
        });
    }

    // ---- Initial values

    // Zero page comes just before the clearing, which can then use the zero that it leaves in A.
    void prepareMemory(const ZeroPageFilter& isWanted) {
        if (settings.romable) addAssembly(std::string(kCopyData));
        const bool aIsZero = prepareZeroPage(isWanted);

        const uint32_t strips = settings.optimization == Optimization::Speed ? kMostStripsForSpeed : kMostStripsForSize;
        for (const std::string& bounds : clearedStretches(machine, settings))
            addAssembly(
                fmt::format("{}a_is_zero := {}\nmost_strips := {}{}", bounds, aIsZero, strips, kClearVariables));
    }

    // Zero page is in no image, so each of its variables needs code. The bytes are in the order of their addresses.
    std::vector<InitialByte> initialZeroPage() {
        std::map<uint8_t, InitialByte> byAddress;
        for (size_t at = 0; at < module.symbols.size(); ++at) {
            const ir::Symbol& symbol = module.symbols[at];
            const bool hasValue = !symbol.initial.empty() || !symbol.relocations.empty();
            if (symbol.removed || !symbol.zeroPageAddress || !(hasValue || needsClearing(symbol))) continue;

            const SymbolId id = builder.symbol(static_cast<ir::SymbolId>(at));
            const auto set = [&](uint32_t offset, Expression value) {
                const auto where = static_cast<uint8_t>(*symbol.zeroPageAddress + offset);
                byAddress[where] = {where, address(id, static_cast<int32_t>(offset)), value};
            };
            for (uint32_t offset = 0; offset < symbol.size; ++offset)
                set(offset, number(offset < symbol.initial.size() ? symbol.initial[offset] : 0));

            // Addresses replace the bytes that stood in for them. A whole one has its low byte first.
            for (const ir::Relocation& each : symbol.relocations) {
                const SymbolId target = builder.symbol(each.symbol);
                const uint32_t highOffset = each.part == ir::AddressPart::Whole ? each.offset + 1 : each.offset;
                if (each.part != ir::AddressPart::High) set(each.offset, assembler::lowByte(target, each.addend));
                if (each.part != ir::AddressPart::Low) set(highOffset, assembler::highByte(target, each.addend));
            }
        }

        std::vector<InitialByte> bytes;
        for (const auto& [at, byte] : byAddress) bytes.push_back(byte);
        return bytes;
    }

    // True if it leaves zero in A.
    bool prepareZeroPage(const ZeroPageFilter& isWanted) {
        std::vector<InitialByte> bytes = initialZeroPage();
        std::erase_if(bytes, [&](const InitialByte& byte) { return !isWanted(byte.at); });

        // Bytes of one value come together, so that A is loaded once for them: parts of addresses first, and then the
        // numbers in falling order, with zero last. Within one value they stay in the order of their addresses.
        std::ranges::stable_sort(bytes, std::greater(), [](const InitialByte& byte) {
            return byte.value.symbol == SymbolId::None ? byte.value.addend : INT32_MAX;
        });

        const std::bitset<256> spare = spareZeroPage(isWanted);
        for (size_t first = 0; first < bytes.size();) {
            const InitialByte& byte = bytes[first];
            const bool isInA = first > 0 && bytes[first - 1].value == byte.value;
            if (!isInA) add(Mnemonic::Lda, Mode::Immediate, byte.value);

            const size_t count = countBytesInOneFill(bytes, first, spare);
            if (count >= kShortestZeroPageLoop) {
                fillZeroPage(byte.at, bytes[first + count - 1].at - byte.at + 1);
                first += count;
            } else {
                add(Mnemonic::Sta, Mode::ZeroPage, byte.place);
                ++first;
            }
        }
        return !bytes.empty() && bytes.back().value == number(0);
    }

    // The program's bytes whose first value does not matter, such as temporaries. A `@dirty` variable, which is
    // Exposed, keeps what it has. So do all in a library, whose host may start it again while an entry has been
    // interrupted.
    std::bitset<256> spareZeroPage(const ZeroPageFilter& isWanted) const {
        std::bitset<256> spare;
        if (settings.outputType == OutputType::Library) return spare;
        for (const ir::Symbol& symbol : module.symbols) {
            if (symbol.removed || !symbol.zeroPageAddress || !symbol.is(ir::Uncleared)) continue;
            if (symbol.is(ir::Exposed | ir::Volatile) || !symbol.initial.empty() || !symbol.relocations.empty())
                continue;
            for (uint32_t at = *symbol.zeroPageAddress; at < *symbol.zeroPageAddress + symbol.size; ++at)
                spare[at] = isWanted(static_cast<uint8_t>(at));
        }
        return spare;
    }

    // How many bytes from `first` on have its value, and only spare bytes between them.
    static size_t countBytesInOneFill(const std::vector<InitialByte>& bytes, size_t first,
                                      const std::bitset<256>& spare) {
        size_t count = 1;
        for (; first + count < bytes.size(); ++count) {
            const InitialByte& next = bytes[first + count];
            if (next.value != bytes[first].value) break;

            size_t at = bytes[first + count - 1].at + 1;
            while (at < next.at && spare[at]) ++at;
            if (at != next.at) break;
        }
        return count;
    }

    //          ldx  #count
    //   again  sta  first-1,x      for `first` = 0 that is $ff,x, which wraps round within zero page
    //          dex
    //          bne  again
    void fillZeroPage(uint8_t first, size_t count) {
        const SymbolId again = newLabel();
        add(Mnemonic::Ldx, Mode::Immediate, number(static_cast<int32_t>(count)));
        label(again);
        add(Mnemonic::Sta, Mode::ZeroPageX, number((first - 1) & 0xff));
        add(Mnemonic::Dex);
        add(Mnemonic::Bne, Mode::Relative, address(again));
    }

    Builder& builder;
    const ir::Module& module;
    const Machine& machine;
    const Settings& settings;
    SymbolId entrypoint = builder.linkerSymbol(library::kEntryPointLabel);
    Frame frame;
};

}  // namespace

assembler::Program finishMos6502(Builder& builder) { return builder.finish(FrameMaker(builder).run()); }

}  // namespace poly8::link
