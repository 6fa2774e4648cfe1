// Values as operands, and the addressing modes of loads and stores. A load or a comparison with one user in its block
// is deferred: the user takes it from memory, or from the flags.
#include <algorithm>
#include <utility>

#include "backends/analysis/program/effects.hpp"
#include "backends/m68k/select/extension.hpp"
#include "backends/m68k/select/selector.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;
using ir::Op;

constexpr size_t kFurthestDeferral = 24;  // instructions; a load from further back goes through a register

bool takesMemory(const ir::Instruction& user, size_t operand) {
    switch (user.op) {
        case Op::Store: return operand == ir::kStored;
        case Op::Mul: return user.type == ir::Type::I16;
        case Op::Shl:
        case Op::LShr:
        case Op::AShr: return operand == 0;
        case Op::Add:
        case Op::Sub:
        case Op::And:
        case Op::Or:
        case Op::Xor:
        case Op::Concat:
        case Op::Branch: return true;
        default: return has(user.op, ir::Compares);
    }
}

}  // namespace

bool Selector::mayDefer(const std::vector<ValueId>& code, size_t from, size_t to) const {
    const ir::Instruction& load = function[code[from]];
    return to - from <= kFurthestDeferral && std::all_of(code.data() + from + 1, code.data() + to, [&](ValueId id) {
               const ir::Instruction& other = function[id];
               if (has(other.op, ir::Calls | ir::Ordered)) return false;
               // The address would outlive its own step.
               if (other.op == Op::Add && other.operands[0] == load.operands[ir::kBase] &&
                   function.isConstant(other.operands[1]))
                   return false;
               if (!analysis::isAccess(other)) return true;
               if (!analysis::isPlain(load) && !analysis::isPlain(other)) return false;
               return other.op == Op::Load || !analysis::mayAlias(module, function, load, other);
           });
}

void Selector::deferOperands(ir::BlockId block) {
    const std::vector<ValueId>& code = function[block].code;
    std::map<ValueId, size_t> wanted;  // where its user is worked out
    indexUses.clear();
    for (size_t at = code.size(); at-- > 0;) {
        const ValueId id = code[at];
        const ir::Instruction& instruction = function[id];
        const auto found = wanted.find(id);
        deferred[index(id)] =
            found != wanted.end() && (instruction.op != Op::Load || mayDefer(code, at, found->second));
        if (analysis::isAccess(instruction))
            ++indexUses[instruction
                            .operands[function.isConstant(instruction.operands[ir::kIndex]) ? ir::kBase : ir::kIndex]];
        const bool testsZero =
            instruction.op == Op::Branch ||
            ((instruction.op == Op::Eq || instruction.op == Op::Ne) && function.isConstant(instruction.operands[1], 0));
        for (size_t number = 0; number < instruction.operands.size(); ++number) {
            const ValueId used = instruction.operands[number];
            const Op op = function[used].op;
            if (useCounts[index(used)] != 1 || function[used].block != block) continue;
            if ((op == Op::Load && takesMemory(instruction, number)) ||
                (has(op, ir::Compares) && instruction.op == Op::Branch) || (op == Op::And && testsZero))
                wanted[used] = deferred[index(id)] ? found->second : at;
        }
    }
}

// Those that end up as the base of an address, and so belong in address registers.
void Selector::findPointers() {
    std::vector<ValueId> pending;
    for (const ir::BlockId block : function.blockIds()) {
        for (const ValueId id : function[block].code) {
            const ir::Instruction& instruction = function[id];
            if (analysis::isAccess(instruction)) pending.push_back(instruction.operands[ir::kBase]);
            if (instruction.op == Op::Add && std::ranges::any_of(instruction.operands, [&](ValueId term) {
                    return function[term].op == Op::Address;
                }))
                pending.push_back(id);
        }
    }
    while (!pending.empty()) {
        const ValueId id = pending.back();
        pending.pop_back();
        if (pointers[index(id)]) continue;
        pointers[index(id)] = true;
        const ir::Instruction& instruction = function[id];
        if (instruction.op == Op::Phi)
            pending.insert(pending.end(), instruction.operands.begin(), instruction.operands.end());
        if (instruction.op == Op::Add || instruction.op == Op::Sub) pending.push_back(instruction.operands[0]);
    }
}

Step& Selector::emit(Mnemonic mnemonic, Size size, const Place& source, const Place& target) {
    return routine.blocks[current].steps.emplace_back(
        Step{.mnemonic = mnemonic, .size = size, .source = source, .target = target, .span = span});
}

Register Selector::temporary(Mnemonic mnemonic, Size size, const Place& source) {
    return emit(mnemonic, size, source, in(routine.newRegister())).target.base;
}

// A temporary that the rest of the block may share.
Register Selector::remembered(Mnemonic mnemonic, Size size, const Place& source) {
    const auto [entry, isNew] =
        computed.try_emplace({mnemonic, size, source.kind, source.base, source.symbol, source.value});
    if (isNew) entry->second = temporary(mnemonic, size, source);
    return entry->second;
}

Register Selector::registerOf(ValueId id) {
    Register& number = registers[index(id)];
    if (number == kNoRegister) number = routine.newRegister();
    return number;
}

Place Selector::operand(ValueId id) {
    const ir::Instruction& instruction = function[id];
    if (has(instruction.op, ir::Floating)) return immediate(linkage.address(instruction.symbol, instruction.immediate));
    if (!deferred[index(id)]) return in(registerOf(id));
    return instruction.op == Op::Load ? addressOf(instruction) : in(inRegister(id));
}

Register Selector::inRegister(ValueId id) {
    if (has(function[id].op, ir::Floating)) return temporary(Move, size(id), operand(id));
    if (deferred[index(id)]) {
        deferred[index(id)] = false;
        selectValue(id);
    }
    return registerOf(id);
}

void Selector::extend(const Place& source, Size from, Register target) {
    emit(Move, Size::Long, number(0), in(target));
    emit(Move, from, source, in(target)).keepsUpper = true;
}

void Selector::copy(ValueId id, Register target, Size wanted) {
    const Place source = operand(id);
    if (wanted <= size(id) || source.kind == Kind::Immediate || (source.isRegister() && wanted <= heldSize(id)))
        emit(Move, wanted, source, in(target));
    else
        extend(source, size(id), target);
}

Register Selector::extended(ValueId id, Size wanted) {
    if (!has(function[id].op, ir::Floating) && wanted <= heldSize(id)) return inRegister(id);
    const auto [entry, isNew] = widened.try_emplace({id, wanted}, kNoRegister);
    if (isNew) copy(id, entry->second = routine.newRegister(), wanted);
    return entry->second;
}

Register Selector::signExtension(ValueId id, Size wanted) {
    if (function.isConstant(id)) return temporary(Move, wanted, number(signExtended(operand(id).value, size(id))));
    if (size(id) >= wanted || (heldSize(id) >= wanted && rangeOf(id).isNonNegative())) return inRegister(id);
    const Register wide = temporary(Move, size(id), operand(id));
    if (size(id) == Size::Byte) emit(Ext, Size::Word, wide);
    if (wanted == Size::Long) emit(Ext, Size::Long, wide);
    return wide;
}

// Gives the value what `narrow` holds, which is zero-extended up to `clean`.
void Selector::define(ValueId id, Register narrow, Size clean) {
    if (heldSize(id) <= clean)
        emit(Move, heldSize(id), in(narrow), in(registerOf(id)));
    else
        extend(in(narrow), size(id), registerOf(id));
}

// A register whose low word, extended as asked, is this long. It may be called for values that are used elsewhere.
std::optional<Register> Selector::asWord(ValueId wide, bool isSigned) {
    const ir::Instruction& instruction = function[wide];
    const analysis::Range range = rangeOf(wide);
    const bool extends = instruction.op == (isSigned ? Op::SExt : Op::ZExt);
    if (!extends && !(isSigned ? range.fitsSigned(ir::Type::I16) : range.fitsUnsigned(ir::Type::I16)))
        return std::nullopt;
    if (instruction.op == Op::ZExt) return extended(instruction.operands[0], Size::Word);
    if (instruction.op == Op::SExt) return signExtension(instruction.operands[0], Size::Word);
    return inRegister(wide);
}

Selector::Term Selector::termOf(ValueId wide) {
    const Op op = function[wide].op;
    const bool isShort = op == Op::SExt || (op == Op::ZExt && rangeOf(wide).fitsSigned(ir::Type::I16));
    return isShort ? Term{*asWord(wide, true), false} : Term{inRegister(wide)};
}

// fixed + term. With a short address the term can be the base, which needs no register for the address itself.
Place Selector::indexed(Place fixed, Term term, ValueId value) {
    const bool isShort = fixed.symbol == assembler::SymbolId::None ? fitsWord(fixed.value) : fixed.isNear;
    const bool isHot = routine.blocks[current].loop != kNone && !routine.costs.favourSize() && !routine.pinned;
    const bool isPointer = term.isLong && function[value].type == ir::Type::I32;
    if (isShort && (!isHot || isPointer || indexUses[value] > 2 || fixed.symbol == assembler::SymbolId::None)) {
        fixed.kind = Kind::Indirect;
        fixed.base =
            isPointer ? term.number
                      : remembered(term.isLong ? Move : Movea, term.isLong ? Size::Long : Size::Word, in(term.number));
        return fixed;
    }
    const int32_t offset =
        fitsByte(fixed.value) && fixed.symbol != assembler::SymbolId::None ? std::exchange(fixed.value, 0) : 0;
    return {.kind = Kind::Indexed,
            .longIndex = term.isLong,
            .base = remembered(Move, Size::Long, immediate(fixed)),
            .index = term.number,
            .value = offset};
}

Place Selector::addressOf(const ir::Instruction& access) {
    int64_t offset = access.immediate;
    std::vector<std::pair<Term, ValueId>> terms;
    for (const ValueId part : {access.operands[ir::kBase], access.operands[ir::kIndex]}) {
        if (function.isConstant(part)) {
            offset += function[part].immediate;
        } else if (size(part) == Size::Long) {
            terms.emplace_back(termOf(part), part);
        } else {
            const bool isShort = size(part) == Size::Byte || isShortIndex(module, ranges, access, part);
            terms.emplace_back(Term{extended(part, isShort ? Size::Word : Size::Long), !isShort}, part);
        }
    }
    Place place = linkage.address(access.symbol, offset);
    if (terms.size() == 1) place = indexed(place, terms[0].first, terms[0].second);
    if (terms.size() == 2) {
        if (!terms[0].first.isLong) std::swap(terms[0], terms[1]);
        const auto [first, second] = std::pair(terms[0].first, terms[1].first);
        const bool isDisplacement = place.symbol == assembler::SymbolId::None && fitsByte(place.value) && first.isLong;
        Register base = first.number;
        if (!isDisplacement) {
            const Place sum = indexed(place, first, terms[0].second);
            base = sum.kind == Kind::Indirect ? remembered(Lea, Size::Long, sum) : temporary(Lea, Size::Long, sum);
        }
        place = {.kind = Kind::Indexed,
                 .longIndex = second.isLong,
                 .base = base,
                 .index = second.number,
                 .value = isDisplacement ? place.value : 0};
    }
    place.isVolatile = !analysis::isPlain(access);
    return place;
}

}  // namespace poly8::m68k
