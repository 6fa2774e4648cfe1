// Directives: a module's go into the settings, a block's options into its declarations, and the rest become
// statements.
#include <algorithm>
#include <array>
#include <map>

#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

using Words = std::span<const std::string_view>;

constexpr std::array<std::string_view, 10> kModuleDirectives = {
    "import", "option", "encoding", "zpreserved", "zpallowed", "address", "memtop", "output", "launcher", "zeropage"};
constexpr std::array<std::string_view, 6> kInnerDirectives = {"align",    "asmbinary", "asminclude",
                                                              "jmptable", "tiles",     "breakpoint"};
constexpr std::array<std::string_view, 7> kModuleOptions = {
    "enable_floats", "horizontal_mirroring", "no_sysinit",     "romable",
    "ignore_unused", "no_symbol_prefixing",  "private_symbols"};
constexpr std::array<std::string_view, 7> kBlockOptions = {
    "force_output", "merge", "verafxmuls", "amiga_chipram", "ignore_unused", "no_symbol_prefixing", "private_symbols"};

// Each in the order of its enum.
constexpr std::array<std::string_view, 5> kOutputs = {"prg", "raw", "library", "xex", "elf"};
constexpr std::array<std::string_view, 2> kLaunchers = {"none", "basic"};
constexpr std::array<std::string_view, 5> kZeroPageModes = {"kernalsafe", "basicsafe", "floatsafe", "full", "dontuse"};

bool isOneOf(std::string_view word, Words words) { return std::ranges::find(words, word) != words.end(); }

std::string title(const ast::Directive& directive) { return "%" + std::string(directive.name.text); }

bool hasArguments(Checker& checker, const ast::Directive& directive, size_t fewest, size_t most) {
    const size_t count = directive.arguments.size();
    if (fewest <= count && count <= most) return true;
    const std::string wanted = fewest == most   ? counted(fewest, "argument")
                               : count < fewest ? "at least " + counted(fewest, "argument")
                                                : "at most " + counted(most, "argument");
    checker.error(directive.span, title(directive) + " takes " + wanted);
    return false;
}

// The argument's index in `words`.
std::optional<size_t> chooseWord(Checker& checker, const ast::Expression& argument, Words words,
                                 const std::string& role) {
    const auto found = std::ranges::find(words, argument.text);
    if (argument.kind == ast::ExpressionKind::Name && found != words.end()) return found - words.begin();
    std::string list;
    for (const std::string_view word : words) list.append(list.empty() ? "" : ", ").append(word);
    checker.error(argument.span, checker.excerpt(argument.span) + " is not " + role + "; there are " + list);
    return std::nullopt;
}

void reportMisplaced(Checker& checker, const ast::Directive& directive) {
    const std::string_view name = directive.name.text;
    if (name == "option") {
        checker.error(directive.span, "%option belongs at the top of a module or directly in a block");
    } else if (isOneOf(name, kModuleDirectives)) {
        checker.error(directive.span, title(directive) + " belongs outside any block");
    } else if (isOneOf(name, kInnerDirectives)) {
        checker.error(directive.span, title(directive) + " belongs inside a block");
    } else {
        Suggestion suggestion(name);
        for (const std::string_view known : kModuleDirectives) suggestion.consider(known);
        for (const std::string_view known : kInnerDirectives) suggestion.consider(known);
        checker.error(directive.span, "unknown directive " + title(directive) + suggestion.text());
    }
}

void applySharedOption(std::string_view option, Options& options) {
    options.ignoreUnused |= option == "ignore_unused";
    options.noSymbolPrefixing |= option == "no_symbol_prefixing";
    options.privateSymbols |= option == "private_symbols";
}

class ModuleDirectives {
public:
    explicit ModuleDirectives(Checker& owner) : checker(owner), settings(owner.settings) {}

    void apply(const ast::Directive& directive, Options& options, bool inMainModule) {
        const std::string_view name = directive.name.text;
        if (name == "import") return;
        if (!isOneOf(name, kModuleDirectives)) return reportMisplaced(checker, directive);
        if (name == "option") return applyOptions(directive, options);
        if (name == "zpreserved") return addRange(directive, settings.zeroPageReserved);
        if (name == "zpallowed") return addRange(directive, settings.zeroPageAllowed);
        if (!hasArguments(checker, directive, 1, 1)) return;
        const auto [earlier, isFirst] = inModule.emplace(std::pair(directive.span.file, name), directive.span);
        if (!isFirst)
            checker.error(directive.span, title(directive) + " is given twice").note(earlier->second, "first here");
        else if (name == "encoding")
            applyEncoding(*directive.arguments[0], options);
        else if (inMainModule || (limitsMemory(name) && !seen.contains(name)))
            applySetting(directive);
        else
            imported.push_back(&directive);
    }

    // Settles what one directive implies for the others.
    void finish() {
        if (checker.machine.is6502() && checker.machine.rom && seen.contains("output")) keepRomFormat();
        if (settings.outputType == OutputType::Library) {
            settings.noSysinit = true;
            if (!seen.contains("zeropage")) settings.zeroPageMode = ZeroPageMode::DontUse;
        }
        if (seen.contains("output") && settings.outputType != OutputType::Prg) {
            if (seen.contains("launcher") && settings.launcher == Launcher::Basic)
                checker.error(seen["launcher"], "a BASIC launcher needs '%output prg'");
            settings.launcher = Launcher::None;
        }
        const bool startsFromBasic = settings.launcher == Launcher::Basic && settings.outputType == OutputType::Prg;
        if (startsFromBasic && seen.contains("address") && settings.loadAddress != checker.machine.loadAddress)
            checker.error(seen["address"], "a program that BASIC starts cannot move; add '%launcher none'");
        if (!checker.machine.rom && seen.contains("memtop") && settings.memtop <= settings.loadAddress)
            checker.error(seen["memtop"], "%memtop must lie above the address where the program starts");
        if (checker.machine.cpu == Cpu::M68000) finish68000();
        for (const ast::Directive* directive : imported) requireAgreement(*directive);
    }

private:
    // What a module says about memory holds for the whole program. The image's form is the main module's to choose.
    static bool limitsMemory(std::string_view name) { return name == "zeropage" || name == "memtop"; }

    void requireAgreement(const ast::Directive& directive) {
        Settings asked = settings;
        read(directive, asked);
        // For a ROM the main module's `%output prg` or `%output raw` would change nothing either.
        const bool isUsualOutput = asked.outputType == OutputType::Prg || asked.outputType == OutputType::Raw;
        const bool outputAgrees = asked.outputType == settings.outputType ||
                                  (checker.machine.is6502() && checker.machine.rom && isUsualOutput);
        if (outputAgrees && asked.launcher == settings.launcher && asked.zeroPageMode == settings.zeroPageMode &&
            asked.loadAddress == settings.loadAddress && asked.memtop == settings.memtop)
            return;

        const auto other = seen.find(directive.name.text);
        const bool hasOther = other != seen.end();
        Diagnostic& error = checker.error(
            directive.span, "this " + title(directive) + " of an imported module is not that of the program; " +
                                (hasOther ? "make the two agree" : "put it in the main module") + ", or delete it");
        if (hasOther) error.note(other->second, "the program's is here");
    }

    // An ordinary program may name its usual output, and still becomes a ROM.
    void keepRomFormat() {
        if (settings.outputType != OutputType::Prg && settings.outputType != OutputType::Raw) refuseOutput();
        settings.outputType = checker.machine.outputType;
        seen.erase("output");
    }

    void refuseOutput() {
        checker.error(seen["output"], "the target " + checker.machine.name + " has no such output type");
    }

    void finish68000() {
        const Machine& machine = checker.machine;
        if (machine.rom && seen.contains("address") && settings.loadAddress != machine.loadAddress)
            checker.error(seen["address"], "a 68000 ROM begins with its vectors, so the program cannot move");
        const bool isFor6502 = settings.outputType == OutputType::Prg || settings.outputType == OutputType::Xex;
        if (seen.contains("output") && settings.outputType != machine.outputType && (machine.rom || isFor6502))
            refuseOutput();
    }

    void applyOptions(const ast::Directive& directive, Options& options) {
        hasArguments(checker, directive, 1, SIZE_MAX);
        for (const ast::Expression* option : directive.arguments) {
            if (!chooseWord(checker, *option, kModuleOptions, "an option of a module")) continue;
            applySharedOption(option->text, options);
            checker.floatsEnabled |= option->text == "enable_floats";
            settings.noSysinit |= option->text == "no_sysinit";
            settings.romable |= option->text == "romable";
            settings.horizontalMirroring |= option->text == "horizontal_mirroring";
        }
    }

    void addRange(const ast::Directive& directive, AddressRanges& ranges) {
        if (!hasArguments(checker, directive, 2, 2)) return;
        const auto first = checker.constantInRange(*directive.arguments[0], "a zero page address", 0, 255);
        const auto last = checker.constantInRange(*directive.arguments[1], "the last address", first.value_or(0), 255);
        if (first && last) ranges.push_back({static_cast<uint32_t>(*first), static_cast<uint32_t>(*last)});
    }

    void applyEncoding(const ast::Expression& argument, Options& options) {
        if (const std::optional<Encoding> encoding = encodingNamed(argument.text))
            options.encoding = *encoding;
        else if (argument.text != "default")
            checker.error(argument.span,
                          "unknown encoding " + checker.excerpt(argument.span) + "; there are " + encodingNames());
    }

    template <typename Choice>
    void choose(const ast::Expression& argument, Words words, const std::string& role, Choice& setting) {
        if (const auto index = chooseWord(checker, argument, words, role)) setting = static_cast<Choice>(*index);
    }

    void applySetting(const ast::Directive& directive) {
        seen.emplace(directive.name.text, directive.span);
        read(directive, settings);
    }

    void read(const ast::Directive& directive, Settings& into) {
        const std::string_view name = directive.name.text;
        const ast::Expression& argument = *directive.arguments[0];
        if (name == "output") return choose(argument, kOutputs, "an output type", into.outputType);
        if (name == "launcher") return choose(argument, kLaunchers, "a launcher", into.launcher);
        if (name == "zeropage") return choose(argument, kZeroPageModes, "a zero page mode", into.zeroPageMode);
        const int64_t end = checker.machine.pointerSize == 2 ? 0x10000 : INT32_MAX;
        if (const auto address = checker.constantInRange(argument, "an address", 0, name == "memtop" ? end : end - 1))
            (name == "memtop" ? into.memtop : into.loadAddress) = static_cast<uint32_t>(*address);
    }

    Checker& checker;
    Settings& settings;
    std::map<std::pair<FileId, std::string_view>, Span> inModule;
    std::unordered_map<std::string_view, Span> seen;  // the directives that have given the settings
    std::vector<const ast::Directive*> imported;      // those that must agree with them
};

const Statement* checkInclude(Checker& checker, const ast::Directive& directive, Include::Format format) {
    if (!hasArguments(checker, directive, 1, format == Include::Format::Binary ? 3 : 1)) return nullptr;
    const ast::Expressions& arguments = directive.arguments;
    if (arguments[0]->kind != ast::ExpressionKind::String) {
        checker.error(arguments[0]->span, title(directive) + " needs a file name in double quotes");
        return nullptr;
    }
    auto& include = checker.newStatement<Include>(directive.span);
    include.format = format;
    for (const char32_t character : arguments[0]->characters) {
        const bool isByte = character < 0x80 || character >= ast::kRawByte;
        include.path += isByte ? std::string(1, static_cast<char>(character)) : toUtf8(character);
    }
    if (arguments.size() > 1)
        include.offset = checker.constantInRange(*arguments[1], "an offset", 0, INT32_MAX).value_or(0);
    if (arguments.size() > 2)
        include.length = checker.constantInRange(*arguments[2], "a length", 0, INT32_MAX).value_or(0);
    return &include;
}

const Statement* checkJumpTable(Checker& checker, const ast::Directive& directive) {
    if (!checker.context.scope->is(SymbolKind::Block)) {
        checker.error(directive.span, "%jmptable belongs directly in a block");
        return nullptr;
    }
    auto& table = checker.newStatement<JumpTable>(directive.span);
    for (const ast::Expression* argument : directive.arguments)
        if (Symbol* target = checker.findCodeLocation(*argument)) table.targets.push_back(target);
    return &table;
}

}  // namespace

void Checker::applyModuleDirectives() {
    fileOptions.resize(sources.size());
    const std::optional<Encoding> machineEncoding = encodingNamed(machine.encoding);
    if (!machineEncoding)
        error({}, "the machine's encoding " + inQuotes(machine.encoding) + " is unknown; there are " + encodingNames());
    ModuleDirectives directives(*this);
    for (const ast::Module* module : syntax.modules) {
        Options& options = fileOptions[static_cast<size_t>(module->file)];
        options.isLibrary = options.noSymbolPrefixing = module->isLibrary;
        options.encoding = machineEncoding.value_or(Encoding::Iso);
        for (const ast::Statement* item : module->items)
            if (item->kind == ast::StatementKind::Directive)
                directives.apply(item->as<ast::Directive>(), options, module == syntax.modules.front());
    }
    directives.finish();
}

Options Checker::blockOptions(const ast::Block& part, Block& block) {
    Options options = optionsAt(part.span);
    for (const ast::Statement* item : part.body) {
        if (item->kind != ast::StatementKind::Directive) continue;
        const auto& directive = item->as<ast::Directive>();
        if (directive.name.text != "option") continue;
        for (const ast::Expression* option : directive.arguments) {
            if (!chooseWord(*this, *option, kBlockOptions, "an option of a block")) continue;
            applySharedOption(option->text, options);
            options.merge |= option->text == "merge";
            block.forceOutput |= option->text == "force_output";
            block.veraMultiplies |= option->text == "verafxmuls";
        }
    }
    return options;
}

const Statement* Checker::checkDirective(const ast::Directive& directive) {
    const std::string_view name = directive.name.text;
    const bool inBlock = context.scope->is(SymbolKind::Block);
    if (name == "option" && inBlock) return nullptr;
    includesAssembly |= name == "asminclude" && !inLibrary(directive.span);
    if (name == "asminclude") return checkInclude(*this, directive, Include::Format::Assembly);
    if (name == "asmbinary") return checkInclude(*this, directive, Include::Format::Binary);
    if (name == "tiles") return checkInclude(*this, directive, Include::Format::Tiles);
    if (name == "jmptable") return checkJumpTable(*this, directive);
    if (name == "align") {
        if (!hasArguments(*this, directive, 1, 1)) return nullptr;
        auto& align = newStatement<Align>(directive.span);
        align.interval = constantInRange(*directive.arguments[0], "an alignment", 2, 0x10000).value_or(2);
        return &align;
    }
    if (name == "breakpoint") {
        if (inBlock) error(directive.span, "%breakpoint belongs in a sub, among its statements");
        if (inBlock || !hasArguments(*this, directive, 0, 0)) return nullptr;
        return &newStatement<StatementOf<StatementKind::Breakpoint>>(directive.span);
    }
    reportMisplaced(*this, directive);
    return nullptr;
}

}  // namespace poly8::sema
