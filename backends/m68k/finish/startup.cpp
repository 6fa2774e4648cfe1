// Start-up sets the stack, prepares variables, calls the library's routines, and runs into the program's entry with
// the way out as its return address. An ELF file's loader clears its variables; a ROM clears all of its RAM.
#include "backends/m68k/finish/startup.hpp"

#include <fmt/core.h>

#include "backends/assembler/startup_names.hpp"
#include "machine/reserved_memory.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;
using assembler::SymbolId;

constexpr uint32_t kVectorCount = 64;
constexpr uint32_t kFirstAutovector = 25;  // that of interrupt level 1
constexpr uint32_t kInterruptLevels = 7;

class Startup {
public:
    explicit Startup(Linkage& shared)
        : builder(shared.builder),
          machine(shared.module.machine),
          settings(shared.module.settings),
          stackTop(machine.rom ? shared.nearMemory.start() : machine.memtop) {}

    link::Frame run() {
        frame.jump = [](SymbolId target) {
            return assembler::m68000(Jmp, Size::None,
                                     assembler::m68kOperand(Mode::AbsoluteLong, 0, assembler::address(target)));
        };
        if (machine.rom) addVectors();
        if (settings.outputType == OutputType::MegaDrive) addMegaDriveHeader();
        frame.startup = {{assembler::Align{2}, {}}, {assembler::Label{builder.linkerSymbol("prog8_entrypoint")}, {}}};
        if (settings.outputType != OutputType::Library)
            add({Lea, Size::Long, absolute(SymbolId::None, static_cast<int32_t>(stackTop)), in(kStackPointer)});
        if (machine.rom) call("p8_sys_startup.init_cartridge");
        if (machine.rom) clearRam();
        const bool areCleared =
            machine.rom ? settings.variables == Placement::AfterProgram : settings.outputType == OutputType::Elf;
        if (!areCleared) clearVariables();
        if (settings.romable) copyData();
        if (settings.outputType != OutputType::Library) surroundEntry();
        return std::move(frame);
    }

private:
    void add(const Step& step) {
        assembler::Instruction instruction = *translate(step);
        instruction.flags |= assembler::kMayBePcRelative;
        frame.startup.push_back({instruction, {}});
    }

    void addText(std::string text) {
        frame.startup.push_back({assembler::InlineAssembly{std::move(text), SymbolId::Root, true}, {}});
    }

    void call(const char* name) {
        if (const SymbolId routine = builder.startupSymbol(name); routine != SymbolId::None)
            frame.startup.push_back(
                {assembler::m68000(Bsr, Size::None,
                                   assembler::m68kOperand(Mode::Target, 0, assembler::address(routine))),
                 {}});
    }

    // `bounds` is assembly that sets `first` and `beyond`.
    void clear(const std::string& bounds, char width) {
        addText(
            fmt::format("{} lea first,a0\n lea beyond,a1\n moveq #0,d0\n bra .test\n"
                        ".clear: move.{} d0,(a0)+\n.test: cmpa.l a1,a0\n bcs .clear\n",
                        bounds, width));
    }

    // All but the devices that lie inside it.
    void clearRam() {
        for (const AddressRange& stretch : Obstacles(*machine.ram, {}, machine.ioRegions).gapsIn(*machine.ram))
            clear(fmt::format("first := ${:x}\nbeyond := ${:x}\n", stretch.first, stretch.last + 1),
                  stretch.first % 4 == 0 && stretch.size() % 4 == 0 ? 'l' : 'b');
    }

    void clearVariables() {
        const bool isWhole = amongVariables(machine, settings).ranges().empty();
        for (const std::string& bounds : link::clearedStretches(machine, settings)) clear(bounds, isWhole ? 'w' : 'b');
    }

    void copyData() {
        addText(
            " lea prog8_data_source,a0\n lea prog8_data_start,a1\n bra .test\n"
            ".copy: move.b (a0)+,(a1)+\n.test: cmpa.l #prog8_data_end,a1\n bne .copy\n");
    }

    void surroundEntry() {
        if (!settings.noSysinit) call("p8_sys_startup.init_system");
        call("p8_sys_startup.init_system_phase2");
        SymbolId exit = builder.startupSymbol("p8_sys_startup.cleanup_at_exit");
        if (exit == SymbolId::None)
            builder.setCode(exit = builder.addRoutine("halt"), {{assembler::InlineAssembly{" bra *\n"}, {}}});
        add({Pea, Size::Long, {}, absolute(exit)});
    }

    SymbolId handler(const std::string& name, const char* otherwise) {
        SymbolId symbol = builder.startupSymbol("p8_sys_startup." + name);
        if (symbol != SymbolId::None) return symbol;
        SymbolId& stand = defaults.try_emplace(otherwise, SymbolId::None).first->second;
        if (stand == SymbolId::None)
            builder.setCode(stand = builder.addRoutine("default_" + name),
                            {{assembler::InlineAssembly{otherwise}, {}}});
        return stand;
    }

    void addVectors() {
        const auto vector = [&](assembler::Expression value) {
            frame.head.push_back({assembler::Datum{value, 4}, {}});
        };
        vector(assembler::number(static_cast<int32_t>(stackTop)));
        vector(assembler::address(builder.linkerSymbol("prog8_entrypoint")));
        const SymbolId fault = handler("exception", " bra *\n");
        for (uint32_t number = 2; number < kVectorCount; ++number) {
            const uint32_t level = number - kFirstAutovector + 1;
            vector(assembler::address(
                level >= 1 && level <= kInterruptLevels ? handler(fmt::format("irq{}", level), " rte\n") : fault));
        }
    }

    // The image writer fills in the checksum and the ROM's last address.
    void addMegaDriveHeader() {
        constexpr uint32_t kBusMask = 0xffffff;
        const auto text = [&](std::string_view words, size_t width) {
            frame.head.push_back({assembler::Bytes{fmt::format("{:<{}}", words, width)}, {}});
        };
        const auto number = [&](uint32_t value, uint8_t size) {
            frame.head.push_back({assembler::Datum{assembler::number(static_cast<int32_t>(value)), size}, {}});
        };
        text("SEGA MEGA DRIVE", 16);
        text("", 16);               // the publisher
        text("PROG8 PROGRAM", 48);  // the title in Japan
        text("PROG8 PROGRAM", 48);  // and elsewhere
        text("GM 00000000-00", 14);
        number(0, 2);
        text("J", 16);  // three-button pads
        number(machine.rom->first, 4);
        number(0, 4);
        number(machine.ram->first & kBusMask, 4);
        number(kBusMask, 4);  // RAM goes on beyond the variables, to the end of the address space
        text("", 64);         // no backup RAM, no modem
        text("JUE", 16);
    }

    link::Builder& builder;
    const Machine& machine;
    const Settings& settings;
    const uint32_t stackTop;
    std::map<std::string, SymbolId> defaults;
    link::Frame frame;
};

}  // namespace

assembler::Program finishProgram(Linkage& linkage) {
    linkage.nearMemory.close(linkage.builder);
    assembler::Program program = linkage.builder.finish(Startup(linkage).run());
    linkage.nearMemory.place(program);
    return program;
}

}  // namespace poly8::m68k
