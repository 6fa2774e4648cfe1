// Makes the head of the image, and the start-up code. A ROM opens with the CPU's exception vectors, and for the Mega
// Drive with Sega's header after those. The start-up code is, with what a program does not need left out:
//
//     lea  top,sp
//     bsr  init_cartridge           in a ROM
//     (clear the variables, and copy initial data from ROM)
//     bsr  init_system
//     bsr  init_system_phase2
//     pea  cleanup_at_exit
//
// The program's entry follows at once, so the code runs into it, and the entry's rts leads to the exit. A library is
// called by another program, so it keeps that one's stack and leaves the system alone.
//
// The routines in the outline belong to the machine's library, and any of them may be missing. `machine.rom` is set for
// a cartridge, and `settings.romable` for any program whose code may not be written, so that its initial data must be
// copied to RAM. Near memory is the part of RAM that a short address reaches; a ROM keeps its smallest variables there,
// at the top of RAM, with the stack below them. The linker places the result: `head` opens the image, and `startup`
// stands before the entry.
#include "backends/m68k/finish/startup.hpp"

#include <fmt/core.h>

#include "backends/m68k/form/translate.hpp"
#include "machine/reserved_memory.hpp"
#include "stdlib/names.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;
using assembler::SymbolId;

// The vectors that the CPU defines. Devices may use further ones, but those of these machines are autovectored.
constexpr uint32_t kVectorCount = 64;
constexpr uint32_t kFirstExceptionVector = 2;  // after the stack pointer and the address to start at
constexpr uint32_t kFirstAutovector = 25;      // that of interrupt level 1
constexpr uint32_t kInterruptLevels = 7;
constexpr uint8_t kVectorBytes = 4;

// What stands in for a routine that the machine's library lacks.
constexpr const char* kHalt = " bra *\n";
constexpr const char* kIgnoreInterrupt = " rte\n";

class Startup {
public:
    explicit Startup(Linkage& linkage)
        : builder(linkage.builder),
          machine(linkage.module.machine),
          settings(linkage.module.settings),
          stackTop(machine.rom ? linkage.nearMemory.start() : machine.memtop) {}

    link::Frame run() {
        // The entries of a %jmptable must all have one size, so the assembler may not shorten them.
        frame.jump = [](SymbolId target) {
            return assembler::m68000(Jmp, Size::None,
                                     assembler::m68kOperand(Mode::AbsoluteLong, 0, assembler::address(target)));
        };

        if (machine.rom) addVectors();
        if (settings.outputType == OutputType::MegaDrive) addMegaDriveHeader();
        addStartupCode();
        return std::move(frame);
    }

private:
    void addStartupCode() {
        const bool isLibrary = settings.outputType == OutputType::Library;
        frame.startup = {{assembler::Align{2}, {}},
                         {assembler::Label{builder.linkerSymbol(library::kEntryPointLabel)}, {}}};
        if (!isLibrary)
            add({Lea, Size::Long, absolute(SymbolId::None, static_cast<int32_t>(stackTop)), in(kStackPointer)});

        if (machine.rom) {
            call(library::kInitCartridge);
            clearRam();
        }

        // A ROM has just cleared its variables, unless they were placed outside its RAM (AfterProgram is the default
        // placement). An ELF file's loader clears them wherever they are.
        const bool areCleared =
            machine.rom ? settings.variables == Placement::AfterProgram : settings.outputType == OutputType::Elf;
        if (!areCleared) clearVariables();
        if (settings.romable) copyData();
        if (isLibrary) return;

        // %option no_sysinit leaves out the first phase only.
        if (!settings.noSysinit) call(library::kInitSystem);
        call(library::kInitSystemPhase2);
        SymbolId exit = builder.startupSymbol(library::kCleanupAtExit);
        if (exit == SymbolId::None) exit = addRoutine("halt", kHalt);
        add({Pea, Size::Long, {}, absolute(exit)});
    }

    void add(const Step& step) {
        assembler::Instruction instruction = *translate(step);
        instruction.flags |= assembler::kMayBePcRelative;
        frame.startup.push_back({instruction, {}});
    }

    // Each piece has its labels to itself, so the same text can be added more than once.
    void addText(std::string text) {
        frame.startup.push_back(
            {assembler::InlineAssembly{.text = std::move(text), .scope = SymbolId::Root, .isolated = true}, {}});
    }

    // Does nothing if the library lacks the routine.
    void call(const char* name) {
        const SymbolId routine = builder.startupSymbol(name);
        if (routine == SymbolId::None) return;

        const assembler::Operand target = assembler::m68kOperand(Mode::Target, 0, assembler::address(routine));
        frame.startup.push_back({assembler::m68000(Bsr, Size::None, target), {}});
    }

    SymbolId addRoutine(const std::string& name, const char* text) {
        const SymbolId routine = builder.addRoutine(name);
        builder.setCode(routine, {{assembler::InlineAssembly{text}, {}}});
        return routine;
    }

    // `bounds` is assembly that sets `first` and `beyond`. The stretch may be empty, so the test comes first. `width`
    // is the size letter of each store.
    void clear(const std::string& bounds, char width) {
        addText(
            fmt::format("{} lea first,a0\n lea beyond,a1\n moveq #0,d0\n bra .test\n"
                        ".clear: move.{} d0,(a0)+\n.test: cmpa.l a1,a0\n bcs .clear\n",
                        bounds, width));
    }

    // Clears all RAM but the devices that lie inside it. One loop then covers near and other variables alike. It covers
    // the stack too, which is empty at this point.
    void clearRam() {
        for (const AddressRange& stretch : Obstacles(*machine.ram, {}, machine.ioRegions).gapsIn(*machine.ram)) {
            const bool isWholeLongs = stretch.first % 4 == 0 && stretch.size() % 4 == 0;
            clear(fmt::format("first := ${:x}\nbeyond := ${:x}\n", stretch.first, stretch.last + 1),
                  isWholeLongs ? 'l' : 'b');
        }
    }

    // The linker makes both ends of the variables even, but reserved memory between them may lie at any address.
    void clearVariables() {
        const bool isUnbroken = amongVariables(machine, settings).ranges().empty();
        for (const std::string& bounds : link::clearedStretches(machine, settings))
            clear(bounds, isUnbroken ? 'w' : 'b');
    }

    // The linker defines the three symbols: where the initial data lies in the image, and the two ends of its place in
    // RAM.
    void copyData() {
        addText(
            " lea prog8_data_source,a0\n lea prog8_data_start,a1\n bra .test\n"
            ".copy: move.b (a0)+,(a1)+\n.test: cmpa.l #prog8_data_end,a1\n bne .copy\n");
    }

    // The library's handler of this name, or else a routine with the default text, which all such vectors share.
    SymbolId handler(const std::string& name, const char* defaultText) {
        const SymbolId symbol = builder.startupSymbol(name);
        if (symbol != SymbolId::None) return symbol;

        const auto [entry, isNew] = defaultHandlers.try_emplace(defaultText, SymbolId::None);
        if (isNew) entry->second = addRoutine(fmt::format("default_{}", library::memberPart(name)), defaultText);
        return entry->second;
    }

    void addVectors() {
        const auto addVector = [&](assembler::Expression value) {
            frame.head.push_back({assembler::Datum{value, kVectorBytes}, {}});
        };
        addVector(assembler::number(static_cast<int32_t>(stackTop)));
        addVector(assembler::address(builder.linkerSymbol(library::kEntryPointLabel)));

        // Returning from a fault would only repeat it, so the default for those is to stop.
        const SymbolId fault = handler(library::kExceptionHandler, kHalt);
        for (uint32_t number = kFirstExceptionVector; number < kVectorCount; ++number) {
            SymbolId target = fault;
            if (number >= kFirstAutovector && number < kFirstAutovector + kInterruptLevels) {
                const uint32_t level = number - kFirstAutovector + 1;
                target = handler(fmt::format("{}{}", library::kIrqHandler, level), kIgnoreInterrupt);
            }
            addVector(assembler::address(target));
        }
    }

    // The 256 bytes at $100. Later consoles refuse a cartridge without the "SEGA" at their start.
    void addMegaDriveHeader() {
        constexpr uint32_t kBusMask = 0xffffff;  // the CPU has 24 address lines
        const auto text = [&](std::string_view words, size_t width) {
            frame.head.push_back({assembler::Bytes{fmt::format("{:<{}}", words, width)}, {}});
        };
        const auto number = [&](uint32_t value, uint8_t bytes) {
            frame.head.push_back({assembler::Datum{assembler::number(static_cast<int32_t>(value)), bytes}, {}});
        };

        text("SEGA MEGA DRIVE", 16);
        text("", 16);                // the publisher
        text("PROG8 PROGRAM", 48);   // the title in Japan
        text("PROG8 PROGRAM", 48);   // and elsewhere
        text("GM 00000000-00", 14);  // a game, and its serial number
        number(0, 2);                // the checksum, which the image writer fills in
        text("J", 16);               // three-button pads
        number(machine.rom->first, 4);
        number(0, 4);  // the ROM's last address, which the image writer fills in
        number(machine.ram->first & kBusMask, 4);
        number(kBusMask, 4);  // RAM goes on beyond the variables, to the end of the address space
        text("", 64);         // no backup RAM, no modem
        text("JUE", 16);      // for Japan, the Americas and Europe
    }

    link::Builder& builder;
    const Machine& machine;
    const Settings& settings;
    const uint32_t stackTop;
    std::map<std::string, SymbolId> defaultHandlers;  // by their text
    link::Frame frame;
};

}  // namespace

// Near memory is closed first, because in a ROM the stack starts where that ends.
assembler::Program finishProgram(Linkage& linkage) {
    linkage.nearMemory.close(linkage.builder);
    assembler::Program program = linkage.builder.finish(Startup(linkage).run());
    linkage.nearMemory.place(program);
    return program;
}

}  // namespace poly8::m68k
