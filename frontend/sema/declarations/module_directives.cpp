// The modules are read in order, the main one first, and the first directive that may choose a setting does so. Then
// the settings are checked against each other and against the machine. Last, every directive that came too late to
// choose must agree with the result, so that none is silently ignored.
//
// Terms. The *launcher* is the line of BASIC that starts a loaded program. A directive that decides a setting is its
// *chooser*, and any other of that name is a *follower*. A `prg` file is Commodore's loadable format, and `xex` is
// Atari's.
#include "frontend/sema/declarations/module_directives.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/declarations/directives.hpp"

namespace poly8::sema {
namespace {

constexpr std::string_view kModuleOptions[] = {"enable_floats", "horizontal_mirroring", "no_sysinit",     "romable",
                                               "ignore_unused", "no_symbol_prefixing",  "private_symbols"};

template <typename Value>
struct Keyword {
    std::string_view word;
    Value value;
};

// The formats of ROMs and of the VM have no word: only a machine chooses them.
constexpr Keyword<OutputType> kOutputs[] = {
    {"prg", OutputType::Prg}, {"raw", OutputType::Raw}, {"library", OutputType::Library},
    {"xex", OutputType::Xex}, {"elf", OutputType::Elf},
};

constexpr Keyword<Launcher> kLaunchers[] = {{"none", Launcher::None}, {"basic", Launcher::Basic}};

constexpr Keyword<ZeroPageMode> kZeroPageModes[] = {
    {"kernalsafe", ZeroPageMode::KernalSafe}, {"basicsafe", ZeroPageMode::BasicSafe},
    {"floatsafe", ZeroPageMode::FloatSafe},   {"full", ZeroPageMode::Full},
    {"dontuse", ZeroPageMode::DontUse},
};

// Leaves the setting as it is after an error.
template <typename Value, size_t kCount>
void chooseKeyword(Checker& checker, const ast::Expression& argument, const Keyword<Value> (&keywords)[kCount],
                   std::string_view role, Value& setting) {
    std::array<std::string_view, kCount> words;
    std::ranges::transform(keywords, words.begin(), &Keyword<Value>::word);
    if (const std::optional<size_t> index = chooseWord(checker, argument, words, role))
        setting = keywords[*index].value;
}

// Stores what a directive of one argument chooses: `%output raw`.
void readSetting(Checker& checker, const ast::Directive& directive, Settings& into) {
    const std::string_view name = directive.name.text;
    const ast::Expression& argument = *directive.arguments[0];
    if (name == "output") return chooseKeyword(checker, argument, kOutputs, "an output type", into.outputType);
    if (name == "launcher") return chooseKeyword(checker, argument, kLaunchers, "a launcher", into.launcher);
    if (name == "zeropage") {
        into.choosesZeroPageMode = true;
        return chooseKeyword(checker, argument, kZeroPageModes, "a zero page mode", into.zeroPageMode);
    }

    // `%memtop` is the first address that is not used, so it may lie one past the last that `%address` can have.
    const bool isMemtop = name == "memtop";
    // With 32-bit addresses the bound is the largest constant, since a long is signed.
    const int64_t endOfMemory = checker.has16BitAddresses() ? 0x10000 : INT32_MAX;
    uint32_t& setting = isMemtop ? into.memtop : into.loadAddress;
    if (const auto address =
            constantInRange(checker, argument, "an address", 0, isMemtop ? endOfMemory : endOfMemory - 1))
        setting = static_cast<uint32_t>(*address);
}

// A program that was written to be loaded may say `%output prg` or `%output raw`, and must still build for a cartridge.
// So these two are ignored there, and any other is refused.
bool isLoadableOutput(OutputType type) { return type == OutputType::Prg || type == OutputType::Raw; }

class ModuleDirectives {
public:
    ModuleDirectives(Checker& owner, Settings& chosen) : checker(owner), machine(owner.machine()), settings(chosen) {}

    void applyAll(const ast::Module& module, Options& options) {
        inMainModule = &module == checker.syntax().modules.front();
        inThisModule.clear();
        for (const ast::Statement* item : module.items)
            if (item->kind == ast::StatementKind::Directive) apply(item->as<ast::Directive>(), options);
    }

    // The order matters: the output type decides the launcher, and the launcher whether the program may move.
    void finish() {
        if (buildsRomFor6502() && isChosen("output")) keepRomFormat();
        if (settings.outputType == OutputType::Library) applyLibraryDefaults();

        // A .prg may have a launcher. The machine's own default format comes with the launcher that suits it.
        if (isChosen("output") && settings.outputType != OutputType::Prg) dropLauncher();
        checkAddresses();
        if (machine.cpu == Cpu::M68000) checkFor68000();

        for (const ast::Directive* directive : followers) requireAgreement(*directive);
    }

private:
    // ---- Reading

    void apply(const ast::Directive& directive, Options& options) {
        const std::string_view name = directive.name.text;
        if (name == "import") return;  // the loader has followed it
        if (name == "assert") return;  // it may name the constants of blocks, which come later
        if (!isModuleDirective(name)) return reportMisplaced(checker, directive);

        // These may be repeated.
        if (name == "option") return applyOptions(directive, options);
        if (name == "zpreserved") return addRange(directive, settings.zeroPageReserved);
        if (name == "zpallowed") return addRange(directive, settings.zeroPageAllowed);

        if (!requireArguments(checker, directive, 1, 1) || !requireFirstInModule(directive)) return;
        if (name == "encoding") return applyEncoding(*directive.arguments[0], options);

        // In the main module nothing can have chosen before, since it is read first and gives each directive once.
        if (mayChoose(name)) {
            choosers.emplace(name, directive.span);
            readSetting(checker, directive, settings);
        } else {
            followers.push_back(&directive);
        }
    }

    bool requireFirstInModule(const ast::Directive& directive) {
        const auto [earlier, isFirst] = inThisModule.emplace(directive.name.text, directive.span);
        if (!isFirst)
            checker.report()
                .error(directive.span, titleOf(directive) + " is given twice")
                .note(earlier->second, "first here");
        return isFirst;
    }

    // The form of the image is the main module's to choose. But an imported module may need memory left alone, and that
    // then holds for the whole program.
    bool mayChoose(std::string_view name) const {
        const bool limitsMemory = name == "zeropage" || name == "memtop";
        return inMainModule || (limitsMemory && !isChosen(name));
    }

    void applyOptions(const ast::Directive& directive, Options& options) {
        requireArguments(checker, directive, 1, SIZE_MAX);
        for (const ast::Expression* option : directive.arguments) {
            if (!chooseWord(checker, *option, kModuleOptions, "an option of a module")) continue;

            applyCommonOption(option->text, options);
            if (option->text == "enable_floats") checker.options().enableFloats();
            settings.noSysinit |= option->text == "no_sysinit";
            settings.romable |= option->text == "romable";
            settings.horizontalMirroring |= option->text == "horizontal_mirroring";
        }
    }

    // `%zpreserved $fb, $fe`, with both ends included.
    void addRange(const ast::Directive& directive, AddressRanges& ranges) {
        if (!requireArguments(checker, directive, 2, 2)) return;

        const ast::Expressions& ends = directive.arguments;
        const auto first = constantInRange(checker, *ends[0], "a zero page address", 0, UINT8_MAX);
        const auto last = constantInRange(checker, *ends[1], "the last address", first.value_or(0), UINT8_MAX);
        if (first && last) ranges.push_back({static_cast<uint32_t>(*first), static_cast<uint32_t>(*last)});
    }

    // `%encoding default` leaves the machine's.
    void applyEncoding(const ast::Expression& argument, Options& options) {
        if (const std::optional<TextEncoding> encoding = encodingNamed(argument.text))
            options.encoding = *encoding;
        else if (argument.text != "default")
            checker.report().error(argument.span, "unknown encoding " + checker.report().excerpt(argument.span) +
                                                      "; there are " + encodingNames());
    }

    // ---- What one setting implies for the others. An error needs a directive to point at, so only a chosen one is
    // refused.

    bool isChosen(std::string_view name) const { return choosers.contains(name); }
    void refuse(std::string_view name, std::string message) {
        checker.report().error(choosers.at(name), std::move(message));
    }
    void refuseOutput() { refuse("output", "the target " + machine.name + " has no such output type"); }

    bool buildsRomFor6502() const { return machine.is6502() && machine.rom.has_value(); }

    // The ROM's format stays, and the program is treated as if it had no `%output`.
    void keepRomFormat() {
        if (!isLoadableOutput(settings.outputType)) refuseOutput();
        settings.outputType = machine.outputType;
        choosers.erase("output");
    }

    // With `%output library`, the image is loaded into a running program, which has set up the machine and owns the
    // zero page.
    void applyLibraryDefaults() {
        settings.noSysinit = true;
        if (!isChosen("zeropage")) settings.zeroPageMode = ZeroPageMode::DontUse;
    }

    // BASIC can only run a .prg file.
    void dropLauncher() {
        if (isChosen("launcher") && settings.launcher == Launcher::Basic)
            refuse("launcher", "a BASIC launcher needs '%output prg'");
        settings.launcher = Launcher::None;
    }

    void checkAddresses() {
        // The launcher is a line of BASIC, which must lie where BASIC keeps its program.
        const bool startsFromBasic = settings.launcher == Launcher::Basic && settings.outputType == OutputType::Prg;
        if (startsFromBasic && isMoved())
            refuse("address", "a program that BASIC starts cannot move; add '%launcher none'");

        // In a ROM, `%memtop` limits the variables, which lie in another memory than the code.
        if (!machine.rom && isChosen("memtop") && settings.memtop <= settings.loadAddress)
            refuse("memtop", "%memtop must lie above the address where the program starts");
    }

    bool isMoved() const { return isChosen("address") && settings.loadAddress != machine.loadAddress; }

    void checkFor68000() {
        if (machine.rom && isMoved())
            refuse("address", "a 68000 ROM begins with its vectors, so the program cannot move");

        // A ROM has one format. A program in RAM may choose another, but not one of those that only 6502 machines load.
        const bool hasOtherOutput = isChosen("output") && settings.outputType != machine.outputType;
        const bool isFormatOf6502 = settings.outputType == OutputType::Prg || settings.outputType == OutputType::Xex;
        if (hasOtherOutput && (machine.rom || isFormatOf6502)) refuseOutput();
    }

    // ---- Agreement

    // A directive agrees if applying it to the final settings would change nothing. The five fields that are compared
    // are all that readSetting can set.
    bool agrees(const ast::Directive& directive) {
        Settings asked = settings;
        readSetting(checker, directive, asked);

        // `keepRomFormat` ignores a loadable output in the main module, so it is ignored in the others too.
        const bool outputAgrees =
            asked.outputType == settings.outputType || (buildsRomFor6502() && isLoadableOutput(asked.outputType));
        return outputAgrees && asked.launcher == settings.launcher && asked.zeroPageMode == settings.zeroPageMode &&
               asked.loadAddress == settings.loadAddress && asked.memtop == settings.memtop;
    }

    void requireAgreement(const ast::Directive& directive) {
        if (agrees(directive)) return;

        const bool hasChooser = isChosen(directive.name.text);
        const std::string remedy = hasChooser ? "make the two agree" : "put it in the main module";
        Diagnostic& error = checker.report().error(
            directive.span, "this " + titleOf(directive) + " of an imported module is not that of the program; " +
                                remedy + ", or delete it");
        if (hasChooser) error.note(choosers.at(directive.name.text), "the program's is here");
    }

    Checker& checker;
    const Machine& machine;
    Settings& settings;

    // Of the module that is being read.
    bool inMainModule = false;
    std::map<std::string_view, Span> inThisModule;  // the directives that may be given only once, by name

    std::map<std::string_view, Span> choosers;     // the directives that have chosen a setting, by name
    std::vector<const ast::Directive*> followers;  // those of imported modules that must agree with the result
};

}  // namespace

TextEncoding machineEncoding(Checker& checker) {
    const std::string& name = checker.machine().encoding;
    if (const std::optional<TextEncoding> encoding = encodingNamed(name)) return *encoding;

    checker.report().error({},
                           "the machine's encoding " + inQuotes(name) + " is unknown; there are " + encodingNames());
    // Any encoding will do to go on checking.
    return TextEncoding::Iso;
}

void applyModuleDirectives(Checker& checker, Settings& settings) {
    const TextEncoding encoding = machineEncoding(checker);

    ModuleDirectives directives(checker, settings);
    for (const ast::Module* module : checker.syntax().modules) {
        // Assembly names the library's symbols as Prog8 does, without prefixes.
        Options& options = checker.options().ofModule(module->file);
        options.isLibrary = module->isLibrary;
        options.noSymbolPrefixing = module->isLibrary;
        options.encoding = encoding;
        directives.applyAll(*module, options);
    }
    directives.finish();
}

}  // namespace poly8::sema
