// What stands around a 6502 program: the launcher, the code that prepares memory and the machine, and the vectors.
#include <fmt/core.h>

#include <algorithm>

#include "backends/assembler/cpu/mos6502.hpp"
#include "backends/assembler/emitter.hpp"
#include "backends/assembler/startup_names.hpp"
#include "backends/link/builder.hpp"
#include "stdlib/names.hpp"

namespace poly8::link {
namespace {

using assembler::address;
using assembler::Expression;
using assembler::number;
using assembler::SymbolId;
using isa::Mnemonic;
using isa::Mode;

// Sizes are known only at layout, so these two are assembly. A few pages are done in strips, all by one loop; the
// last strip may overlap the one before it. The first clears from `first` up to `beyond`.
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

// Beyond this many strips of 255 bytes a loop with a pointer is used: it is shorter, but takes twice as long.
constexpr uint32_t kMostStripsForSize = 8;
constexpr uint32_t kMostStripsForSpeed = 40;
constexpr size_t kShortestZeroPageLoop = 4;  // fewer bytes are stored one by one

class FrameMaker {
public:
    explicit FrameMaker(Builder& building)
        : builder(building), module(building.module()), machine(module.machine), settings(module.settings) {}

    Frame run() {
        defineScratch();
        frame.jump = [](SymbolId target) { return assembler::mos6502(Mnemonic::Jmp, Mode::Absolute, address(target)); };
        if (settings.outputType == OutputType::Library) {
            frame.head.push_back({frame.jump(entrypoint)});
            label(entrypoint);
            prepareMemory();
        } else if (!machine.customLauncherCode.empty()) {
            addCustomLauncher();
        } else if (machine.rom) {
            addReset();
        } else {
            if (settings.launcher == Launcher::Basic) addBasicLine();
            label(entrypoint);
            addFirstSteps();
            if (machine.hasDecimalMode) add(Mnemonic::Cld);
            addRun();
        }
        return std::move(frame);
    }

private:
    // A byte of zero page, and what it starts as.
    struct InitialByte {
        uint8_t at;
        Expression place;
        Expression value;
    };

    void add(Mnemonic mnemonic, Mode mode = Mode::Implied, Expression operand = {}) {
        frame.startup.push_back({assembler::mos6502(mnemonic, mode, operand)});
    }

    void label(SymbolId symbol) { frame.startup.emplace_back().content = assembler::Label{symbol}; }

    SymbolId newLabel() { return builder.newLabel(entrypoint); }

    void addAssembly(std::string text) {
        frame.startup.push_back({assembler::InlineAssembly{std::move(text), entrypoint, true}});
    }

    // None if there is no such sub, or it does nothing.
    SymbolId workingSub(std::string_view name) {
        const SymbolId sub = builder.startupSymbol(name);
        const assembler::Chunk* body = builder.codeOf(sub);
        if (body == nullptr) return sub;
        const auto first = std::ranges::find_if(body->items, [](const assembler::Item& item) {
            return !std::holds_alternative<assembler::Label>(item.content);
        });
        const auto* instruction =
            first == body->items.end() ? nullptr : std::get_if<assembler::Instruction>(&first->content);
        return instruction != nullptr && assembler::mnemonicOf(*instruction) == Mnemonic::Rts ? SymbolId::None : sub;
    }

    void call(std::string_view name) {
        if (const SymbolId sub = workingSub(name); sub != SymbolId::None)
            add(Mnemonic::Jsr, Mode::Absolute, address(sub));
    }

    // For what cannot wait for a jsr, such as making the program's own memory visible.
    void addFirstSteps() {
        for (const ir::Function& function : module.functions)
            if (function.kind == ir::FunctionKind::InlineAssembly &&
                module[function.symbol].name == library::kFirstSteps)
                for (const ir::AssemblyId piece : function.assembly)
                    frame.firstSteps.push_back(builder.assembly(piece, true));
        frame.startup.insert(frame.startup.end(), frame.firstSteps.begin(), frame.firstSteps.end());
    }

    void defineScratch() {
        const auto define = [&](const std::string& name, uint32_t value) {
            assembler::Symbol& symbol = builder.program()[builder.linkerSymbol(name)];
            symbol.kind = assembler::SymbolKind::Constant;
            symbol.definition = number(static_cast<int32_t>(value));
        };
        define("P8ZP_SCRATCH_B1", machine.zeroPage.scratchB1);
        define("P8ZP_SCRATCH_REG", machine.zeroPage.scratchReg);
        define("P8ZP_SCRATCH_W1", machine.zeroPage.scratchW1);
        define("P8ZP_SCRATCH_W2", machine.zeroPage.scratchW2);
        define("P8ZP_SCRATCH_PTR", machine.zeroPage.scratchPtr);
        define("PROG8_VARSHIGH_RAMBANK", settings.highRamBank);
        define("PROG8_KEEPS_BASIC", settings.keepsBasic ? 1 : 0);
        builder.program()[builder.linkerSymbol(std::string(assembler::kUnderBasic))].kind =
            assembler::SymbolKind::Constant;
        if (machine.consolePort) define("PROG8_CONSOLE_PORT", *machine.consolePort);
    }

    // 8 SYS2061
    void addBasicLine() {
        constexpr uint32_t kBytesBesideDigits = 8;
        std::string digits;
        for (int round = 0; round < 3; ++round)
            digits = std::to_string(settings.loadAddress + kBytesBesideDigits + digits.size());
        frame.head = {{assembler::Datum{number(std::stoi(digits) - 2), 2}},
                      {assembler::Datum{number(8), 2}},
                      {assembler::Bytes{"\x9e" + digits + std::string(3, '\0')}}};
    }

    void addCustomLauncher() {
        frame.head.push_back({assembler::InlineAssembly{machine.customLauncherCode}});
        // Most launchers define the entry point themselves.
        frame.head.insert(frame.head.begin(), {assembler::InlineAssembly{" .weak\nprog8_entrypoint\n .endweak"}});
        builder.program()[entrypoint].name.clear();
        frame.head.emplace(frame.head.begin())->content = assembler::Label{entrypoint};
        label(builder.customEntry());
        prepareMemory();
    }

    // There is nothing to return to, so the program ends in a loop.
    void addReset() {
        const SymbolId run = newLabel();
        const SymbolId halt = builder.linkerSymbol("prog8_halt");
        label(entrypoint);
        add(Mnemonic::Sei);
        add(Mnemonic::Cld);
        add(Mnemonic::Ldx, Mode::Immediate, number(0xff));
        add(Mnemonic::Txs);
        addFirstSteps();
        call(library::kInitCartridge);
        add(Mnemonic::Jsr, Mode::Absolute, address(run));
        label(halt);
        add(Mnemonic::Jmp, Mode::Absolute, address(halt));
        const SymbolId ignore = newLabel();
        label(ignore);
        add(Mnemonic::Rti);
        label(run);
        addRun();

        const auto vector = [&](SymbolId target) {
            return assembler::Item{assembler::Datum{address(target == SymbolId::None ? ignore : target), 2}};
        };
        const assembler::Item nmi = vector(builder.startupSymbol(library::kNmiHandler));
        if (!machine.cartridgeSignature.empty())
            frame.head = {vector(entrypoint), nmi, {assembler::Bytes{machine.cartridgeSignature}}};
        if (!machine.vectors) return;
        frame.tail = {nmi, vector(entrypoint), vector(builder.startupSymbol(library::kIrqHandler))};
        frame.tailAddress = *machine.vectors;
    }

    // Runs the program. Where nothing has to follow, it falls into it.
    void addRun() {
        // The KERNAL, as it resets the machine, overwrites the zero page that a program may take from it.
        const bool systemOverwrites = machine.hasKernal && settings.zeroPageMode == ZeroPageMode::Full;
        const auto isLate = [&](uint8_t at) { return systemOverwrites && !contains(machine.zeroPage.kernalSafe, at); };
        call(library::kSelectVariablesBank);
        prepareMemory(std::not_fn(isLate));
        if (const SymbolId saved = builder.startupSymbol(library::kSavedStackPointer); saved != SymbolId::None) {
            add(Mnemonic::Tsx);
            add(Mnemonic::Stx, Mode::Absolute, address(saved));
        }
        if (!settings.noSysinit) call(library::kInitSystem);
        call(library::kInitSystemPhase2);
        prepareZeroPage(isLate);
        const std::string_view end =
            assembler::resetsAtExit(machine, settings) ? library::kResetSystem : library::kCleanupAtExit;
        const SymbolId last = machine.hasKernal && !machine.rom ? workingSub(end) : builder.startupSymbol(end);
        if (last == SymbolId::None || module.entry == ir::FunctionId::None) return;
        add(Mnemonic::Jsr, Mode::Absolute, address(builder.symbol(module[module.entry].symbol)));
        add(Mnemonic::Jmp, Mode::Absolute, address(last));
        frame.runsIntoEntry = false;
    }

    void prepareMemory(const std::function<bool(uint8_t)>& wanted = [](uint8_t) { return true; }) {
        if (settings.romable) addAssembly(std::string(kCopyData));
        const bool isZero = prepareZeroPage(wanted);
        const uint32_t strips = settings.optimization == Optimization::Speed ? kMostStripsForSpeed : kMostStripsForSize;
        for (const std::string& bounds : clearedStretches(machine, settings))
            addAssembly(fmt::format("{}a_is_zero := {}\nmost_strips := {}{}", bounds, isZero, strips, kClearVariables));
    }

    std::vector<InitialByte> initialZeroPage() {
        std::map<uint8_t, InitialByte> bytes;
        for (size_t at = 0; at < module.symbols.size(); ++at) {
            const ir::Symbol& symbol = module.symbols[at];
            const bool hasValue = !symbol.initial.empty() || !symbol.relocations.empty();
            if (symbol.removed || !symbol.zeroPageAddress || !(hasValue || needsClearing(symbol))) continue;
            const SymbolId id = builder.symbol(static_cast<ir::SymbolId>(at));
            const auto set = [&](uint32_t offset, Expression value) {
                const auto where = static_cast<uint8_t>(*symbol.zeroPageAddress + offset);
                bytes[where] = {where, address(id, static_cast<int32_t>(offset)), value};
            };
            for (uint32_t offset = 0; offset < symbol.size; ++offset)
                set(offset, number(offset < symbol.initial.size() ? symbol.initial[offset] : 0));
            for (const ir::Relocation& each : symbol.relocations) {
                const SymbolId target = builder.symbol(each.symbol);
                if (each.part != ir::AddressPart::High) set(each.offset, assembler::lowByte(target, each.addend));
                if (each.part != ir::AddressPart::Low)
                    set(each.offset + (each.part == ir::AddressPart::Whole ? 1 : 0),
                        assembler::highByte(target, each.addend));
            }
        }
        std::vector<InitialByte> result;
        for (const auto& [at, byte] : bytes) result.push_back(byte);
        return result;
    }

    // Bytes of one value are stored together, and zeros last. True if that leaves zero in A.
    bool prepareZeroPage(const std::function<bool(uint8_t)>& wanted) {
        std::vector<InitialByte> bytes = initialZeroPage();
        std::erase_if(bytes, [&](const InitialByte& byte) { return !wanted(byte.at); });
        std::ranges::stable_sort(bytes, std::greater(), [](const InitialByte& byte) {
            return byte.value.symbol == SymbolId::None ? byte.value.addend : INT32_MAX;
        });
        for (size_t first = 0; first < bytes.size();) {
            size_t count = 1;
            while (first + count < bytes.size() && bytes[first + count].value == bytes[first].value &&
                   bytes[first + count].at == bytes[first].at + count)
                ++count;
            if (first == 0 || bytes[first - 1].value != bytes[first].value)
                add(Mnemonic::Lda, Mode::Immediate, bytes[first].value);
            if (count < kShortestZeroPageLoop) count = 1;
            storeZeroPage(bytes[first], count);
            first += count;
        }
        return !bytes.empty() && bytes.back().value == number(0);
    }

    void storeZeroPage(const InitialByte& first, size_t count) {
        if (count == 1) return add(Mnemonic::Sta, Mode::ZeroPage, first.place);
        const SymbolId again = newLabel();
        add(Mnemonic::Ldx, Mode::Immediate, number(static_cast<int32_t>(count)));
        label(again);
        add(Mnemonic::Sta, Mode::ZeroPageX, number((first.at - 1) & 0xff));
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
